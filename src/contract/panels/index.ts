import { z } from 'zod';
import { defineCommand, internal, withNames } from '../define.ts';
import { roundCommands } from '../rounds/index.ts';
import { noText } from '../text.ts';
import type { Traits } from '../traits.ts';
import { panelText, panelView } from './views.ts';

/** A panel's command has the input and traits of the round's command, and `commandFor` chooses it by that input. */
const inPlaceOf = <Input extends z.ZodObject>(
  { name, input, topic, effect, repeat, reaches }: Traits & { name: string; input: Input },
  summary = `What \`${name}\` does with a panel's id.`,
) => ({
  summary,
  ...internal,
  topic,
  effect,
  repeat,
  reaches,
  needsStore: true,
  input,
  output: panelView,
  text: panelText,
});

const { ask, follow, status, result, collected, watch, cancel } = roundCommands;

export const panelCommands = withNames({
  'panel.ask': defineCommand({
    ...inPlaceOf(ask, 'What `ask` does with several sites.'),
    starts: 'rounds',
    output: panelView.extend({ attached: z.boolean() }),
  }),
  'panel.follow': defineCommand({
    ...inPlaceOf(follow, "What `follow` does with a panel's id, or with several sites."),
    starts: 'rounds',
    output: panelView.extend({ attached: z.boolean() }),
  }),
  'panel.status': defineCommand(inPlaceOf(status)),
  'panel.result': defineCommand({
    ...inPlaceOf(result),
    /** `drafts` has the end of each answer that is being written, by its round. */
    update: panelView.extend({ drafts: z.record(z.string(), z.string()) }),
  }),
  'panel.collected': defineCommand({ ...inPlaceOf(collected), output: collected.output, text: noText }),
  'panel.watch': defineCommand({ ...watch, ...inPlaceOf(watch), output: watch.output, text: noText }),
  'panel.cancel': defineCommand(inPlaceOf(cancel)),
});
