import { z } from 'zod';
import { valueKinds } from '../../../machines/round/modes.ts';
import { defineCommand, internal, presets } from '../define.ts';
import { outputPath, positiveNumber, repeated, toggle } from '../fields.ts';
import { fields, inert, noText } from '../text.ts';
import { engineText, engineView } from '../views/engine.ts';
import { sourceCheckFields, withSourceCheck } from '../web/source-check.ts';
import { runStateChange } from '../workflows/views.ts';
import { contextManifest } from './context.ts';
import { answerFile, anyId, roundId, waitTimeout } from './fields.ts';
import { saveFields, valueFields } from './modes.ts';
import { changeLine, resultTextOf, roundText } from './text.ts';
import { changeView, receiptView, roundView } from './views.ts';

const traits = presets({ topic: 'rounds', step: 'engine', needsStore: true, reaches: 'rounds' });

export const resultCommands = {
  result: defineCommand({
    summary: "Print a round's answer.",
    example: 'surf result ID --wait --timeout 90s',
    positionals: ['id'],
    ...traits.reads,
    printsContent: true,
    input: z.strictObject({
      id: anyId,
      wait: toggle('Wait for the round to end'),
      timeout: waitTimeout,
      output: answerFile,
      output_dir: outputPath('Write the answer, prompt, artifacts and receipt to this folder', 'DIR').optional(),
      extract: valueFields.extract,
      block: positiveNumber('N', 'With --extract, take this fenced block, counted from 1').optional(),
      ...saveFields,
      match: repeated('PATTERN', 'With --download-dir, only the files that match this').optional(),
      ...sourceCheckFields,
      /** Go on waiting while the round needs a person. The command line sets it in a terminal. */
      patient: z.boolean().meta({ internal: true }).optional(),
    }),
    output: roundView.extend(withSourceCheck),
    /**
     * `draft` is the end of the answer as it is being written. It is only for display, and proves nothing. If the
     * result will be this very Markdown, `draft_start` says how many characters come before it.
     */
    update: roundView.extend({ draft: z.string().optional(), draft_start: z.int().optional() }),
    text: (round) => resultTextOf(round) ?? roundText(round),
  }),
  status: defineCommand({
    summary: 'Show a stored round or, with no id, the engine.',
    example: 'surf status ID --json',
    positionals: ['id'],
    ...traits.reads,
    // The engine's status says whether Redis answers, so it must not wait for Redis.
    needsStore: (input) => input.id !== undefined,
    input: z.strictObject({ id: anyId.optional() }),
    output: z.union([roundView, engineView]),
    text: (output) => ('id' in output ? roundText(output) : engineText(output)),
  }),
  show: defineCommand({
    summary: "Show a round's prompt, timeline and receipt.",
    example: 'surf show ID',
    positionals: ['id'],
    ...traits.reads,
    input: z.strictObject({ id: anyId }),
    output: receiptView.extend({
      prompt: z.string(),
      /** How much of the prompt's start is the conversation from another site. */
      transcript_chars: z.int().optional(),
      /** What the answer is checked against or cut down to, as `ask` takes them. */
      schema: z.record(z.string(), z.unknown()).optional(),
      extract: z.enum(valueKinds).optional(),
      context: contextManifest.nullable(),
      folder: z.string().nullable(),
      follow_ups: z.array(roundView),
    }),
    text: (shown) =>
      [
        roundText(shown.round),
        fields({ sentinel: shown.sentinel, receipt: shown.folder, files: Object.keys(shown.files).join(', ') }),
        shown.timeline.map(changeLine).join('\n'),
        inert(shown.prompt),
      ].join('\n\n'),
  }),
  watch: defineCommand({
    summary: "Print a round's steps until it ends or, with no id, every round's, and each run's state.",
    example: 'surf watch ID',
    positionals: ['id'],
    ...traits.reads,
    step: {
      refused: 'It may never end. To wait for a round, ask it in a step; to look at one, use "status" or "show".',
    },
    input: z.strictObject({ id: anyId.optional() }),
    output: z.object({}),
    update: z.union([changeView, runStateChange]),
    text: noText,
    updateText: changeLine,
  }),
  collected: defineCommand({
    summary: 'Note that an answer has reached its caller, so that the same prompt may be asked anew.',
    ...traits.idempotent,
    ...internal,
    input: z.strictObject({ id: roundId }),
    output: z.object({}),
  }),
  evidence: defineCommand({
    summary: 'What the page showed when a round failed or was parked, redacted.',
    ...traits.reads,
    ...internal,
    input: z.strictObject({ id: roundId }),
    output: z.object({ screenshot_png_base64: z.string().nullable(), page_text: z.string().nullable() }),
  }),
};
