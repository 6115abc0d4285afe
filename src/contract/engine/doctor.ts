import { z } from 'zod';
import { defineLocalCommand } from '../define.ts';
import { inputFile, toggle } from '../fields.ts';
import { browserChoice } from '../setup/extension.ts';
import { savedPages, savedReport, siteCheck } from '../sites/check-site.ts';
import { presets } from '../traits.ts';
import { checksText, checkView } from '../views/checks.ts';

const local = presets({ topic: 'engine', step: 'caller' });

export const doctorCommands = {
  doctor: defineLocalCommand({
    summary: 'Check the home, Redis, the engine and each link to a browser, and name each fix.',
    example: 'surf doctor --fix',
    // With --send, a second run would ask again.
    ...local.once,
    input: z.strictObject({
      fix: toggle('Clear the tabs and profiles that we left behind'),
      browser: browserChoice.optional(),
      ...siteCheck,
      send: toggle('With --provider, ask one short prompt, and save a scrubbed report of the page and its traffic'),
      replay: inputFile("Instead, run today's readers on such a report, offline").optional(),
    }),
    output: z.object({
      ok: z.boolean(),
      checks: z.array(checkView),
      pages: savedPages.optional(),
      report: savedReport.optional(),
    }),
    text: ({ checks: all, pages = [], report }) =>
      [
        checksText(all),
        ...pages
          .concat(report ?? [])
          .map((page) => `Saved for a bug report, redacted (read it before you share it): ${page}`),
      ].join('\n'),
  }),
};
