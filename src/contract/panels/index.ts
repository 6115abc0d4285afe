import { z } from 'zod';
import { panelSteps } from '../../../machines/round/panel.ts';
import { defineCommand } from '../define.ts';
import * as round from '../rounds/index.ts';
import { roundView } from '../rounds/views.ts';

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

/** Each takes what the round's command takes, and `commandFor` chooses it by that input. */
const inPlaceOf = <Input extends z.ZodObject>({ name, input }: { name: string; input: Input }, summary: string) => ({
  name: `panel.${name}`,
  summary,
  example: null,
  input,
  output: panelView,
});

export const ask = defineCommand({
  ...inPlaceOf(round.ask, 'What `ask` does with several sites.'),
  output: panelView.extend({ attached: z.boolean() }),
});
export const status = defineCommand(inPlaceOf(round.status, "What `status` does with a panel's id."));
export const cancel = defineCommand(inPlaceOf(round.cancel, "What `cancel` does with a panel's id."));
export const result = defineCommand({
  ...inPlaceOf(round.result, "What `result` does with a panel's id."),
  /** The end of each answer that is being written, by its round. */
  update: panelView.extend({ drafts: z.record(z.string(), z.string()) }),
});
export const watch = defineCommand({
  ...inPlaceOf(round.watch, "What `watch` does with a panel's id."),
  output: round.watch.output,
  update: round.watch.update,
});
export const collected = defineCommand({
  ...inPlaceOf(round.collected, "What `collected` does with a panel's id."),
  output: round.collected.output,
});
