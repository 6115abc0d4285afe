import { z } from 'zod';
import { panelSteps } from '../../../machines/round/panel.ts';
import { outcomeFields, roundTable } from '../rounds/text.ts';
import { roundView } from '../rounds/views.ts';
import { fields } from '../text.ts';

export const panelView = roundView
  .pick({
    state: true,
    title: true,
    label: true,
    key: true,
    asked_by: true,
    output: true,
    created_at: true,
    ended_at: true,
  })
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
    /** With `--schema` or `--extract`: an object of each value so far, by its site's name or `judge`, and its text. */
    value: z.unknown().optional(),
    value_text: z.string().optional(),
  });

export type PanelView = z.infer<typeof panelView>;

export function panelText(view: PanelView): string {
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
