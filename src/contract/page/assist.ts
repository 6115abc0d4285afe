import { z } from 'zod';
import { defineCommand, internal, presets } from '../define.ts';
import { plainText, text } from '../fields.ts';
import { withTarget } from '../tabs/fields.ts';
import { definePageCommand, lookTraits } from './define.ts';

/** Chrome may take this long to load its model, at the first call. */
export const CHROME_MODEL_MS = 60_000;
const MAX_QUESTION_CHARS = 4096;

export const questionField = (description: string) =>
  text('TEXT', description).regex(/\S/, 'expected a value').max(MAX_QUESTION_CHARS);
export const modelField = (flag: string) =>
  plainText('MODEL', `The model${flag && ` for ${flag}`} (default: Chrome's own, else SURF_SEMANTIC_MODEL)`).optional();

/** Which model was asked, and whether it was shown all that there is. */
export const consulted = z.object({ provider: z.string(), model: z.string(), partial: z.boolean() });
export type Consulted = z.infer<typeof consulted>;

export const modelAnswer = consulted.extend({ answer: z.string() });
export type ModelAnswer = z.infer<typeof modelAnswer>;

export const answerText = ({ answer, model, partial }: ModelAnswer): string =>
  partial ? `${answer}\n[${model} was shown only a part.]` : answer;

export const foundNote = (count: number, { model, partial }: Consulted): string =>
  (count === 0 ? `${model} picked no line.` : `… ${count} picked by ${model}, best first. Check before you act.`) +
  (partial ? ' It was shown only a part of the page: read one ref to narrow it.' : '');

export const chromeModelCommands = {
  'page.prompt': definePageCommand({
    summary: "Say whether Chrome's own model is available and, if so, put a prompt to it.",
    ...lookTraits.reads,
    ...internal,
    ignoresFrame: true,
    lasts: () => CHROME_MODEL_MS,
    fields: { prompt: z.object({ instructions: z.string(), text: z.string() }).optional() },
    output: z.object({
      availability: z.string(),
      reply: z.string().optional(),
      /** Whether the end of the text was left out, to fit the model. */
      was_cut: z.boolean().optional(),
    }),
  }),
};

export const assistCommands = {
  'page.ask': defineCommand({
    summary: "Have a model answer a question from a page's text.",
    example: 'surf page.ask "What does the basic plan cost?"',
    positionals: ['question'],
    printsContent: true,
    ...presets({ topic: 'look', step: 'page', needsStore: false }).reads,
    input: withTarget({ question: questionField('The question'), model: modelField('') }),
    output: modelAnswer,
    text: answerText,
  }),
};
