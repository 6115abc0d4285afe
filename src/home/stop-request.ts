import { readFileSync, writeFileSync } from 'node:fs';
import { parseJson } from '../base/json-lines.ts';
import type { Paths } from './paths.ts';
import { identify, isAlive, type ProcessId } from './processes.ts';

/** An order given for a restart lapses with the process that gave it, so that its death cannot leave the engine down. */
export function orderStop(paths: Paths, isRestart: boolean): void {
  writeFileSync(paths.stopped, isRestart ? JSON.stringify(identify(process.pid)) : '');
}

export function isStopOrdered(paths: Paths): boolean {
  try {
    const restarter = parseJson(readFileSync(paths.stopped, 'utf8')) as ProcessId | undefined;
    return !restarter || isAlive(restarter);
  } catch {
    return false;
  }
}
