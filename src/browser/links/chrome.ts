import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SurfError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import { processIdOf, isAlive, type ProcessId } from '../../home/processes.ts';
import type { Display } from '../../home/programs.ts';
import { debuggerUrl } from './link.ts';

const START_TIMEOUT_MS = 30_000;
const ASK_BY_HTTP = '?';
const XVFB_SCREEN = '--server-args=-screen 0 1280x900x24';

export interface Launch {
  program: string;
  profileDir: string;
  display: Display;
  flags?: string[];
  /** The debugging port. By default Chrome chooses a free one. */
  port?: number;
}

const portFile = (profileDir: string): string => join(profileDir, 'DevToolsActivePort');

/** Starts a browser in a process group of its own, so that it outlives us. */
export async function launchChrome({ program, profileDir, display, flags = [], port = 0 }: Launch): Promise<ProcessId> {
  mkdirSync(profileDir, { recursive: true, mode: 0o700 });
  // Chrome writes this file only for a port that it chose.
  writeFileSync(portFile(profileDir), port ? `${port}\n${ASK_BY_HTTP}` : '');
  const xvfb = ['xvfb-run', '--auto-servernum', `--auth-file=${join(profileDir, 'Xauthority')}`, XVFB_SCREEN];
  const command = [
    ...(display === 'xvfb' ? xvfb : []),
    program,
    `--user-data-dir=${profileDir}`,
    `--remote-debugging-port=${port}`,
    '--no-first-run',
    '--no-default-browser-check',
    '--hide-crash-restore-bubble',
    '--window-size=1280,900',
    // Sliding a tab in and out is about a tenth of the browser's work for a round.
    '--animation-duration-scale=0',
    ...(display === 'headless' ? ['--headless'] : []),
    // Chrome refuses to start as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...flags,
    // Closing our last tab must not close the browser.
    'about:blank',
  ];
  const child = spawn(command[0]!, command.slice(1), { detached: true, stdio: 'ignore' });
  child.unref();
  await once(child, 'spawn');
  return processIdOf(child.pid!) ?? { pid: child.pid!, started: 'never' };
}

/** The browser's debugging address, once it has one. */
export async function chromeAddress(browser: ProcessId, profileDir: string): Promise<string> {
  const read = async (): Promise<string | undefined> => {
    const [port, path] = readFileSync(portFile(profileDir), 'utf8').split('\n');
    return path === ASK_BY_HTTP ? debuggerUrl(`http://127.0.0.1:${port}`) : path && `ws://127.0.0.1:${port}${path}`;
  };
  // Reading fails until the browser listens.
  const address = await poll(() => (isAlive(browser) ? read().catch(() => undefined) : null), {
    timeoutMs: START_TIMEOUT_MS,
    intervalMs: 20,
    until: (found) => found || found === null,
  });
  if (address) return address;
  throw new SurfError('browser_unreachable', `The browser did not start with the profile ${profileDir}.`, {
    hint: 'Close any Chrome that has that profile open, or set SURF_CHROME. See: surf doctor',
  });
}
