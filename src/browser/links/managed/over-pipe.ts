import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { poll } from '../../../base/poll.ts';
import { launch as launchProgram } from '../../../home/launch.ts';
import { nodePath } from '../../../home/node-path.ts';
import { distPath, type Paths } from '../../../home/paths.ts';
import { isAlive, processIdOf } from '../../../home/processes.ts';
import { launchChromeOnPipe, START_TIMEOUT_MS, type Launch } from '../chrome.ts';
import type { Link, LinkTimes } from '../link.ts';
import { openPipeLink } from '../pipe-link.ts';
import { closePipe } from '../pipe.ts';
import type { RunningBrowser } from './running.ts';

/** Starts a browser on a debugging pipe, and hands that to a holder, which listens at `socket` and outlives us. */
export async function launchWithHolder(launch: Launch, paths: Paths, socket: string): Promise<RunningBrowser> {
  rmSync(socket, { force: true });
  const { browser, pipe } = await launchChromeOnPipe(launch);
  try {
    const args = ['--max-semi-space-size=4', distPath('holder.cjs'), socket];
    const holder = launchProgram(paths, nodePath(), args, process.env, [pipe.toBrowser, pipe.fromBrowser]);
    await once(holder, 'spawn');
    return { ...browser, link: 'pipe', holder: processIdOf(holder.pid!) };
  } finally {
    closePipe(pipe);
  }
}

/** Links to a browser through its holder, which may still be starting. */
export async function linkThroughHolder(browser: RunningBrowser, path: string, times: LinkTimes): Promise<Link> {
  const open = async (): Promise<Socket> => {
    const socket = connect(path).on('error', () => {});
    await once(socket, 'connect');
    return socket;
  };
  const socket = await poll(open, {
    timeoutMs: START_TIMEOUT_MS,
    intervalMs: 20,
    retryOn: () => !!browser.holder && isAlive(browser.holder),
  });
  return openPipeLink({ toBrowser: socket, fromBrowser: socket }, `${browser.pid}:${browser.started}`, times);
}
