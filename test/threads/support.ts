import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { storedFiles } from '../support/stored-files.ts';
import type { World } from '../support/world.ts';

/** A caller with a SURF_SESSION of its own. */
export function callerIn(world: World, session: string) {
  const surf = (...args: string[]) => world.surf(args, { env: { SURF_SESSION: session } });
  return { surf, json: async (...args: string[]) => (await surf(...args, '--json')).json };
}

/** Asks or follows over the socket, and returns the id once there is an answer. */
export async function answered(world: World, prompt: string, input: Record<string, unknown> = {}): Promise<string> {
  const { id } = await world.call(input.id ? 'follow' : 'ask', { prompt, ...input });
  return (await world.ended(id)).id;
}

/** The names of the files in a folder that have this text. */
export const filesWith = (folder: string, text: string): string[] =>
  [...(existsSync(folder) ? storedFiles(folder) : [])].flatMap(([file, bytes]) =>
    bytes.includes(text) ? basename(file) : [],
  );
