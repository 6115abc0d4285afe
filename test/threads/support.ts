import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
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
  (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []).flatMap((entry) =>
    entry.isFile() && readFileSync(join(folder, entry.name)).includes(text) ? entry.name : [],
  );
