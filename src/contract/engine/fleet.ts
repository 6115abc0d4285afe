import { z } from 'zod';
import { defineCommand } from '../define.ts';
import { duration, noInput, toggle } from '../fields.ts';
import { table } from '../text.ts';
import { presets } from '../traits.ts';
import { machineView, profileView } from '../views/engine.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });

export const fleetCommands = {
  profiles: defineCommand({
    summary: 'List the browser profiles of every machine on this Redis.',
    example: 'surf profiles',
    ...traits.reads,
    input: noInput,
    output: z.object({ profiles: z.array(profileView), machines: z.array(machineView) }),
    text: ({ profiles }) =>
      profiles.length === 0
        ? 'No profiles yet. Add one: surf login chatgpt'
        : table([
            ['PROFILE', 'MACHINE', 'BROWSER', 'STATE'],
            ...profiles.map(({ name, machine, local, kind, trouble }) => [
              name,
              `${machine}${local ? ' (here)' : ''}`,
              kind,
              trouble ? `[${trouble.code}] ${trouble.message}` : 'ready',
            ]),
          ]),
  }),
  drain: defineCommand({
    summary: 'Take no more rounds on this machine until `surf up`, and wait for the running ones.',
    example: 'surf drain --timeout 1h && surf down',
    ...traits.idempotent,
    input: z.strictObject({
      timeout: duration('Stop waiting after this long; the machine goes on draining').optional(),
      detach: toggle('Return at once'),
    }),
    output: z.object({ machine: z.string(), running: z.int() }),
    text: ({ machine, running }) => `${machine} takes no more rounds, and has ${running} running. To go on: surf up`,
  }),
};
