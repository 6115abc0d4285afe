import { z } from 'zod';
import { defineCommand, internal } from '../define.ts';
import { text } from '../fields.ts';
import { presets } from '../traits.ts';
import { checkView } from '../views/checks.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });

export const siteCheck = {
  provider: text('NAME', "Instead, try this site's hooks on its page, without sending").optional(),
  round: text('ID', "Try the site's hooks, with your site file, offline on this round's saved page").optional(),
  profile: text('NAME', 'With --provider or --round, the browser profile to use').optional(),
};

export const savedPages = z.array(z.string()).describe('The redacted pages that were saved, for a bug report');
export const savedReport = z.string().describe('The scrubbed report that was saved, for `--replay`');

export const checkSiteCommands = {
  'check-site': defineCommand({
    summary: "Try a site's hooks, on its page or on a round's saved one. Nothing is sent.",
    ...traits.reads,
    ...internal,
    input: z
      .strictObject(siteCheck)
      .refine(({ provider, round }) => provider ?? round, 'expected --provider or --round'),
    output: z.object({ checks: z.array(checkView), pages: savedPages }),
  }),

  'record-site': defineCommand({
    summary: "Ask a site one short prompt, and save a scrubbed report of the round's page and traffic.",
    ...traits.once,
    ...internal,
    needsStore: true,
    input: z.strictObject({ provider: z.string(), profile: siteCheck.profile }),
    output: z.object({ checks: z.array(checkView), report: savedReport }),
  }),
};
