import { z } from 'zod';
import { defineCommand } from '../define.ts';
import { duration, text } from '../fields.ts';
import { providerField } from '../sites/providers.ts';
import { tabFields } from '../tabs/fields.ts';
import { presets } from '../traits.ts';
import { answerFile, sentinel, waitTimeout } from './fields.ts';
import { roundText } from './text.ts';
import { roundView } from './views.ts';

const traits = presets({ topic: 'rounds', step: 'caller', needsStore: true });

export const extractCommands = {
  extract: defineCommand({
    summary: 'Collect the answer that ends in a sentinel, from the store or from an open tab; never sends.',
    example: "surf extract '<<<WEBGPT_DONE:20260510T123456Z:8f41c2ab>>>' --tab-id 837343233",
    positionals: ['sentinel'],
    ...traits.deduplicated,
    input: z.strictObject({
      sentinel: sentinel('The line that the message asked its answer to end with'),
      ...tabFields,
      provider: providerField.optional(),
      profile: text('NAME', 'Look for the tab only in this profile').optional(),
      output: answerFile,
      timeout: waitTimeout,
      deadline: duration('Give up on an answer that is still being written after this long').default('90m'),
    }),
    output: roundView,
    text: roundText,
  }),
};
