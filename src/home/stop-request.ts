import { readFileSync, writeFileSync } from 'node:fs';
import { parseJson } from '../base/json-lines.ts';
import type { Paths } from './paths.ts';
import { processIdOf, isAlive, type ProcessId } from './processes.ts';

/**
 * Tells the engine's processes to stay down. For a restart this lasts only while the caller lives, so that the caller's
 * death cannot leave the engine down.
 */
export function requestStop(paths: Paths, isRestart: boolean): void {
  writeFileSync(paths.stopped, isRestart ? JSON.stringify(processIdOf(process.pid)) : '');
}

export function isStopRequested(paths: Paths): boolean {
  try {
    const restarter = parseJson(readFileSync(paths.stopped, 'utf8')) as ProcessId | undefined;
    return !restarter || isAlive(restarter);
  } catch {
    return false;
  }
}
