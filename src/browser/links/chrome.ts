import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { poll } from '../../base/poll.ts';
import { processIdOf, isAlive, type ProcessId } from '../../home/processes.ts';
import type { Display } from '../../home/programs.ts';
import { debuggerUrl } from './link.ts';
import { outputFile, startFailure } from './start-failure.ts';

export const START_TIMEOUT_MS = 30_000;
const ASK_BY_HTTP = '?';
const XVFB_SCREEN = '--server-args=-screen 0 1280x900x24';

export interface Launch {
  program: string;
  profileDir: string;
  display: Display;
  flags?: string[];
  /** A debugging port, which any user of the machine can reach. With 0, Chrome chooses a free one. */
  port?: number;
  /** The first tab's address. The default is a blank tab, so that closing our last tab does not close the browser. */
  url?: string;
}

/** Our ends of `--remote-debugging-pipe`. The browser quits when they close. */
export interface Pipe {
  toBrowser: Socket;
  fromBrowser: Socket;
}

const portFile = (profileDir: string): string => join(profileDir, 'DevToolsActivePort');

/** `xvfb-run` may use descriptor 3 itself, so a pipe passes through it as 8 and 9. */
function underXvfb(profileDir: string, hasPipe: boolean): string[] {
  const xvfb = ['xvfb-run', '--auto-servernum', `--auth-file=${join(profileDir, 'Xauthority')}`, XVFB_SCREEN];
  return hasPipe ? [...xvfb, '/bin/sh', '-c', 'exec "$@" 3<&8 4<&9 8<&- 9<&-', 'sh'] : xvfb;
}

export function commandOf({ program, profileDir, display, flags = [], port, url = 'about:blank' }: Launch): string[] {
  return [
    program,
    `--user-data-dir=${profileDir}`,
    ...(port === undefined ? [] : [`--remote-debugging-port=${port}`]),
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
    url,
  ];
}

async function spawnChrome(launch: Launch, hasPipe: boolean): Promise<[ProcessId, Socket[]]> {
  const { profileDir, display, flags = [], port } = launch;
  mkdirSync(profileDir, { recursive: true, mode: 0o700 });
  // Chrome writes this file only for a port that it chose.
  writeFileSync(portFile(profileDir), port ? `${port}\n${ASK_BY_HTTP}` : '');
  const command = [
    ...(display === 'xvfb' ? underXvfb(profileDir, hasPipe) : []),
    ...commandOf({ ...launch, flags: hasPipe ? ['--remote-debugging-pipe', ...flags] : flags }),
  ];
  const unused = Array<'ignore'>(display === 'xvfb' ? 5 : 0).fill('ignore');
  const output = openSync(outputFile(profileDir), 'w', 0o600);
  const child = spawn(command[0]!, command.slice(1), {
    detached: true,
    stdio: ['ignore', output, output, ...(hasPipe ? ([...unused, 'pipe', 'pipe'] as const) : [])],
  });
  closeSync(output);
  child.unref();
  await once(child, 'spawn').catch((cause: Error) => Promise.reject(startFailure(launch, cause.message)));
  return [processIdOf(child.pid!) ?? { pid: child.pid!, started: 'never' }, child.stdio.slice(-2) as Socket[]];
}

/** Starts a browser in a process group of its own, so that it outlives us. */
export async function launchChrome(launch: Launch): Promise<ProcessId> {
  return (await spawnChrome(launch, false))[0];
}

/** Starts a browser that speaks CDP on a pipe, and lasts as long as some process holds that. */
export async function launchChromeOnPipe(launch: Launch): Promise<{ browser: ProcessId; pipe: Pipe }> {
  const [browser, ends] = await spawnChrome(launch, true);
  const pipe = { toBrowser: ends[0]!, fromBrowser: ends[1]! };
  for (const end of Object.values(pipe)) end.on('error', () => {});
  return { browser, pipe };
}

/** Whether the browser was last started on a port that somebody chose. */
export const hasChosenPort = (profileDir: string): boolean =>
  readFileSync(portFile(profileDir), { encoding: 'utf8', flag: 'a+' }).endsWith(ASK_BY_HTTP);

/** The address of the browser's debugging port, once it listens. */
export async function chromeAddress(browser: ProcessId, profileDir: string, program?: string): Promise<string> {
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
  throw startFailure({ program, profileDir });
}
