import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { runningBrowser } from '../../src/browser/links/managed/running.ts';
import { processIdOf } from '../../src/home/processes.ts';
import { managedBrowsers } from '../../src/home/profiles.ts';
import type { World } from './world.ts';

export const managedBrowser = ({ paths }: World) => runningBrowser(managedBrowsers(paths)[0]!);

export const holderSocket = ({ paths }: World) => join(paths.run, 'browser.pipe.sock');

/** How often the world's launcher has been run. */
export const launches = ({ folder }: World) => readFileSync(join(folder, 'launches'), 'utf8').length;

/** Reads something of a process, which may have just ended. */
function orElse<Value>(fallback: Value, read: () => Value): Value {
  try {
    return read();
  } catch {
    return fallback;
  }
}

export const commandLineOf = (pid: number) => orElse('', () => readFileSync(`/proc/${pid}/cmdline`, 'utf8'));

/** The engine's processes, its browser and holder, and all that they started: each of those leads a session. */
function ownProcesses(world: World): number[] {
  const roles = ['supervisor', 'daemon', 'worker', 'redis', 'browser'] as const;
  const leaders = [...roles.map(world.processOf), managedBrowser(world)?.holder].map((one) => one?.pid);
  const sessionOf = (pid: number) =>
    orElse(-1, () => Number(readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)!.split(' ')[3]));
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && leaders.includes(sessionOf(pid)));
}

/** The native hosts that the managed browser has started. */
export const managedHosts = (world: World) =>
  ownProcesses(world)
    .filter((pid) => commandLineOf(pid).includes('host.cjs'))
    .flatMap((pid) => processIdOf(pid) ?? []);

const LISTENING = '0A';

/** The TCP ports on which the world's own processes listen. */
export function listeningPorts(world: World): number[] {
  const open = ownProcesses(world).flatMap((pid) =>
    orElse([], () => readdirSync(`/proc/${pid}/fd`)).map((fd) =>
      orElse('', () => readlinkSync(`/proc/${pid}/fd/${fd}`)),
    ),
  );
  return ['tcp', 'tcp6']
    .flatMap((table) => orElse('', () => readFileSync(`/proc/net/${table}`, 'utf8')).split('\n'))
    .map((row) => row.trim().split(/\s+/))
    .filter((fields) => fields[3] === LISTENING && open.includes(`socket:[${fields[9]}]`))
    .map((fields) => Number.parseInt(fields[1]!.split(':')[1]!, 16));
}
