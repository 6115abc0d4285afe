import { z } from 'zod';
import { presets } from '../define.ts';
import { text, toggle, wholeNumber } from '../fields.ts';
import { definePageCommand } from './define.ts';
import { annotation, delta, perception, type Annotation } from './perception-views.ts';
import { pictureFields } from './screenshots.ts';

const traits = presets({ topic: 'perception' });

const since = text('TOKEN', 'A state token of this tab, to say what has changed since');
const max_annotations = wholeNumber('N', 'Rank this many elements, up to 50').min(1).max(50).default(15);

function legendText({ legend = [], path, annotatedScreenshot }: Partial<Annotation>): string[] {
  const entries = legend.map(
    ({ number, name, value, role, location, status, ref }) =>
      `[${number}] ${name || 'unnamed'}${value ? `: ${value}` : ''} (${role}, ${location}) — ${status} [${ref}]`,
  );
  const picture = path ? `Saved ${path}` : annotatedScreenshot;
  return picture ? [...entries, picture] : entries;
}

export const perceptionCommands = {
  perceive: definePageCommand({
    summary: 'Sum a page up: its type, sign-in state, blockers and likeliest actions.',
    example: 'surf perceive --annotate',
    printsContent: true,
    ...traits.reads,
    fields: {
      since: since.optional(),
      max_annotations,
      annotate: toggle('Also take a numbered screenshot'),
      ...pictureFields,
    },
    output: perception.extend(annotation.omit({ ok: true }).partial().shape),
    text: (output) => [output.scene.summary, '', ...legendText(output), `State token: ${output.stateToken}`].join('\n'),
  }),
  annotate: definePageCommand({
    summary: 'Take a screenshot with numbered boxes on the likeliest elements, and list their refs.',
    example: 'surf annotate --output /tmp/page.png',
    ...traits.reads,
    fields: { max_annotations, ...pictureFields },
    output: annotation,
    text: (output) => legendText(output).join('\n'),
  }),
  'scene.diff': definePageCommand({
    summary: 'Say what has changed on a page since a state token.',
    example: 'surf scene.diff --since st_5f2c9a_1',
    printsContent: true,
    ...traits.reads,
    positionals: ['token'],
    fields: { token: text('TOKEN', 'The same as --since').optional(), since: since.optional() },
    output: z.object({
      ok: z.literal(true),
      oneLiner: z.string(),
      notes: z.array(z.string()),
      delta,
      stateToken: z.string(),
    }),
    text: (output) =>
      [output.oneLiner, ...output.notes, `Δ ${output.delta.summary}`, `State token: ${output.stateToken}`].join('\n'),
  }),
};
