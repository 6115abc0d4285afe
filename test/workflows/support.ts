import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunResult } from '../../src/contract/workflows/views.ts';
import type { World } from '../support/world.ts';

/** Starts a run over the socket, with no step delay, and returns its id. */
export async function startRun(world: World, steps: object[] | object, input: object = {}): Promise<string> {
  const definition = Array.isArray(steps) ? { steps } : steps;
  const request_id = crypto.randomUUID().replaceAll('-', '');
  return (await world.call('do', { definition, step_delay: 0, folder: world.folder, request_id, ...input })).id;
}

/** The run once it has ended or needs a person. */
export const settledRun = (world: World, id: string): Promise<RunResult> => world.call('result', { id, wait: true });

export async function resumed(world: World, id: string, word: object = {}): Promise<RunResult> {
  await world.call('resume', { id, ...word });
  return settledRun(world, id);
}

export const stateOf = async (world: World, id: string): Promise<string> => (await world.call('status', { id })).state;

export function saveFile(world: World, name: string, content: string | object): string {
  const path = join(world.folder, name);
  mkdirSync(join(path, '..'), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}
