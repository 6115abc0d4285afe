import { z } from 'zod';
import { panelSteps } from '../../../machines/round/panel.ts';
import { defineCommand, internal } from '../define.ts';
import * as round from '../rounds/index.ts';
import { roundView } from '../rounds/views.ts';
import { outcomeFields, roundTable } from '../rounds/text.ts';
import { fields, noText } from '../text.ts';
import type { Traits } from '../traits.ts';

const panelView = roundView
  .pick({ state: true, title: true, label: true, key: true, output: true, created_at: true, ended_at: true })
  .extend(roundView.pick({ chars: true, waiting: true, warnings: true, error: true }).shape)
  .extend({
    id: z.string(),
    step: z.enum(panelSteps),
    /** How many answers it needs, and how many it has. */
    quorum: z.int(),
    answered: z.int(),
    members: z.array(roundView),
    judge: z.object({ provider: z.string(), compared: z.array(z.string()), round: roundView.nullable() }).nullable(),
    /** Every answer so far, under its site's name, and then the judge's. */
    response: z.string().optional(),
  });

export type PanelView = z.infer<typeof panelView>;

function panelText(view: PanelView): string {
  const { state, step, members, judge } = view;
  const head = fields({
    id: view.id,
    state: state === step ? state : `${state} (${step})`,
    label: view.label,
    answers: `${view.answered} of ${members.length}, ${view.quorum} needed`,
    judge: judge?.provider,
    ...outcomeFields(view),
  });
  const rounds = judge?.round ? [...members, judge.round] : members;
  return `${head}\n\n${roundTable(rounds.map((one) => ({ ...one, panel_id: undefined })))}`;
}

/** A panel's command has the input and traits of the round's command, and `commandFor` chooses it by that input. */
const inPlaceOf = <Input extends z.ZodObject>(
  { name, input, topic, effect, repeat }: Traits & { name: string; input: Input },
  summary = `What \`${name}\` does with a panel's id.`,
) => ({
  name: `panel.${name}`,
  summary,
  ...internal,
  topic,
  effect,
  repeat,
  needsStore: true,
  input,
  output: panelView,
  text: panelText,
});

export const ask = defineCommand({
  ...inPlaceOf(round.ask, 'What `ask` does with several sites.'),
  output: panelView.extend({ attached: z.boolean() }),
});
export const status = defineCommand(inPlaceOf(round.status));
export const cancel = defineCommand(inPlaceOf(round.cancel));
export const result = defineCommand({
  ...inPlaceOf(round.result),
  /** `drafts` has the end of each answer that is being written, by its round. */
  update: panelView.extend({ drafts: z.record(z.string(), z.string()) }),
});
export const watch = defineCommand({
  ...round.watch,
  ...inPlaceOf(round.watch),
  output: round.watch.output,
  text: noText,
});
export const collected = defineCommand({ ...inPlaceOf(round.collected), output: round.collected.output, text: noText });
