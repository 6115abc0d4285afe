import { z } from 'zod';
import { problems, type ProblemCode } from '../../../machines/round/problems.ts';
import { SENTINEL_FORM } from '../../../machines/round/sentinel.ts';
import { states } from '../../../machines/round/state.ts';
import { choice, duration, jobId, outputPath, since, text } from '../fields.ts';
import { providerField } from '../sites/fields.ts';

export const roundId = jobId('round', "The round's id");
export const anyId = jobId('any', 'The id of a round or a panel');
export const waitTimeout = duration('Stop waiting after this long; the round goes on').optional();
export const answerFile = outputPath('Write the answer to this file').optional();

export const sentinel = (description: string) =>
  text('MARKER', description).regex(
    SENTINEL_FORM,
    'expected a marker such as <<<WEBGPT_DONE:20260510T123456Z:8f41c2ab>>>, whose last part is 8 to 40 letters and digits',
  );

export const fileSet = z.object({ format: z.string(), options: z.record(z.string(), z.unknown()) });

export const filter = z.object({
  state: choice(states, `Only these: ${states.join(', ')}`, 'STATE').optional(),
  provider: providerField.optional(),
  profile: text('NAME', 'Only rounds in this profile').optional(),
  waiting_for: text('ACCOUNT', 'Only rounds that wait for this account, such as work/chatgpt').optional(),
  label: text('LABEL', 'Only rounds with this label').optional(),
  panel: jobId('round', 'Only the rounds of this panel').optional(),
  search: text('WORDS', 'Only rounds with all of these words, in any order; a list has the best first')
    .max(1000)
    .optional(),
  text: text('TEXT', 'Only rounds with exactly this in their id, label, prompt or answer').optional(),
  code: choice(Object.keys(problems) as ProblemCode[], 'Only rounds with this error code', 'CODE').optional(),
  since: since('Only rounds made within this time (2h) or since this day (yesterday) or date').optional(),
});
export type Filter = z.infer<typeof filter>;
