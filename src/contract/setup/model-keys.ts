import { z } from 'zod';
import { defineLocalCommand, presets } from '../define.ts';
import { choice } from '../fields.ts';

export const hostedProviders = ['typesafe', 'cloudflare'] as const;

const keyStatus = z.object({
  source: z.enum(['environment', 'shared-store', 'stored', 'not-configured']),
  fingerprint: z.string().optional(),
  /** Why a key that was given cannot be used. */
  problem: z.string().optional(),
});
export type KeyStatus = z.infer<typeof keyStatus>;

export const modelKeyCommands = {
  'semantic.auth': defineLocalCommand({
    summary: "Store a hosted model's key from stdin, show which key is in use, or delete the stored one.",
    example: 'surf semantic auth status',
    positionals: ['action'],
    ...presets({ topic: 'setup', step: { refused: 'A key does not belong in a workflow.' } }).idempotent,
    input: z.strictObject({
      action: choice(
        ['set', 'status', 'clear'],
        '`set` reads the key; for Cloudflare, the account id and then the token',
      ),
      provider: choice(hostedProviders, 'By default typesafe, and both for `status`').optional(),
      /** What stdin held. It is no flag, so that no key is in a shell's history or the list of processes. */
      secret: z.string().meta({ internal: true }).optional(),
    }),
    output: z.object({ typesafe: keyStatus.optional(), cloudflare: keyStatus.optional() }),
    text: (statuses) =>
      Object.entries(statuses)
        .map(([provider, { source, fingerprint, problem }]) =>
          `${provider}: ${source} ${fingerprint ?? problem ?? ''}`.trim(),
        )
        .join('\n'),
  }),
};
