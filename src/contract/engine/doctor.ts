import { z } from 'zod';
import { defineLocalCommand } from '../define.ts';
import { toggle } from '../fields.ts';
import { browserChoice } from '../setup/extension.ts';
import { savedPages, siteCheck } from '../sites/check-site.ts';
import { presets } from '../traits.ts';
import { checksText, checkView } from '../views/checks.ts';

const local = presets({ topic: 'engine', step: 'caller' });

export const doctorCommands = {
  doctor: defineLocalCommand({
    summary: 'Check the home, Redis, the engine and each link to a browser, and name each fix.',
    example: 'surf doctor --fix',
    ...local.idempotent,
    input: z.strictObject({
      fix: toggle('Clear the tabs and profiles that we left behind'),
      browser: browserChoice.optional(),
      ...siteCheck,
    }),
    output: z.object({ ok: z.boolean(), checks: z.array(checkView), pages: savedPages.optional() }),
    text: ({ checks: all, pages = [] }) =>
      [
        checksText(all),
        ...pages.map((page) => `Saved for a bug report, redacted (read it before you share it): ${page}`),
      ].join('\n'),
  }),
};
