import { z } from 'zod';
import { defineCommand } from '../define.ts';
import { text } from '../fields.ts';
import { table } from '../text.ts';
import { presets } from '../traits.ts';
import { providerField } from './providers.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });

const offerState = ({ selected, available }: { selected: boolean; available: boolean }): string =>
  selected ? 'selected' : available ? '' : 'greyed out';

export const modelCommands = {
  models: defineCommand({
    summary: "List the models that the account offers, and the selected one's efforts; sends nothing.",
    example: 'surf models --json',
    ...traits.reads,
    input: z.strictObject({
      provider: providerField.optional(),
      profile: text('NAME', 'A browser profile of this machine').optional(),
    }),
    output: z.object({
      provider: z.string(),
      profile: z.string(),
      models: z.array(z.object({ name: z.string(), selected: z.boolean(), available: z.boolean() })),
      efforts: z.array(
        z.object({ name: z.string(), label: z.string(), selected: z.boolean(), available: z.boolean() }),
      ),
    }),
    text: ({ models, efforts }) =>
      table([
        ['FLAG', 'VALUE', 'STATE'],
        ...models.map((model) => ['--model', model.name, offerState(model)]),
        ...efforts.map((effort) => ['--effort', effort.name, offerState(effort)]),
      ]),
  }),
};
