import { z } from 'zod';
import { defineCommand, presets } from '../define.ts';
import { ms, outputPath, plainText, toggle, wholeNumber } from '../fields.ts';
import { targetFields } from '../tabs/fields.ts';
import { asJson } from '../text.ts';
import { MAX_SMOKE_URLS } from './inspect-limits.ts';

const traits = presets({ topic: 'inspect', step: 'engine', needsStore: false });
const { profile, reveal } = targetFields;

const smokeResult = z.object({
  url: z.string(),
  ok: z.boolean(),
  problems: z.array(z.string()),
  ms: z.number(),
  screenshot: z.string().nullable(),
});
export type SmokeResult = z.output<typeof smokeResult>;

export const smokeText = (results: SmokeResult[]): string =>
  results
    .flatMap(({ url, ok, problems, ms: took, screenshot }) => [
      `${ok ? 'pass' : 'FAIL'} ${url} (${took} ms)${screenshot ? ` ${screenshot}` : ''}`,
      ...problems.map((problem) => `  ${problem.replaceAll('\n', '\n    ')}`),
    ])
    .join('\n');

export const healthCommands = {
  health: defineCommand({
    summary: 'Check that the browser answers, or wait until a server does.',
    example: 'surf health --url http://localhost:3000',
    positionals: ['url'],
    ...traits.reads,
    input: z.strictObject({
      url: plainText('URL', 'Ask for this address, without the browser or its cookies, until it answers').optional(),
      expect: wholeNumber('STATUS', 'The status to wait for; else any from 200 to 299').optional(),
      timeout: ms('Give up on the address after this long').min(1).default(30_000),
      profile,
    }),
    output: z.object({
      ok: z.boolean(),
      extension: z.boolean().optional().describe('Whether the browser is reached through the extension'),
      status: z.number().optional(),
      ms: z.number().optional(),
    }),
    text: asJson,
  }),
  smoke: defineCommand({
    summary: 'Load pages in a tab of their own, and fail on a bad status or a console error.',
    example: 'surf smoke --urls http://localhost:3000 http://localhost:3000/about',
    ...traits.reads,
    input: z.strictObject({
      urls: z
        .array(z.string().min(1))
        .min(1)
        .max(MAX_SMOKE_URLS)
        .meta({ value: 'URL...', isPlain: true, description: 'The pages' }),
      screenshot: outputPath('Save a picture of each here', 'DIR').optional(),
      fail_fast: toggle('Stop at the first that fails'),
      timeout: targetFields.timeout,
      profile,
      reveal,
    }),
    output: z.object({ results: z.array(smokeResult) }),
    text: ({ results }) => smokeText(results),
  }),
};
