import { z } from 'zod';
import { defineCommand } from '../define.ts';
import { text } from '../fields.ts';
import { table, waitingText } from '../text.ts';
import { presets } from '../traits.ts';
import { accountView } from '../views/engine.ts';
import { providerField } from './providers.ts';
import { loginText } from './text.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });

export const accountCommands = {
  login: defineCommand({
    summary: "Show a site in the engine's browser, for signing in.",
    example: 'surf login chatgpt',
    positionals: ['provider'],
    ...traits.idempotent,
    input: z.strictObject({
      provider: providerField,
      profile: text('NAME', 'The profile to sign in; a new name adds one').optional(),
    }),
    output: z.object({
      provider: z.string(),
      profile: z.string(),
      url: z.string(),
      tab_id: z.int(),
      /** False where the browser has no screen, so that the tab can be used only through the dashboard. */
      visible: z.boolean(),
    }),
    text: loginText,
  }),
  account: defineCommand({
    summary: 'List the accounts, or pause or resume one.',
    example: 'surf account pause --provider chatgpt',
    positionals: ['action'],
    ...traits.idempotent,
    input: z.strictObject({
      action: z.enum(['list', 'pause', 'resume']).default('list').describe('list, pause or resume'),
      provider: providerField.optional(),
      profile: text('NAME', 'Only this profile').optional(),
    }),
    output: z.object({ accounts: z.array(accountView) }),
    text: ({ accounts }) =>
      table([
        ['ACCOUNT', 'RUNNING', 'QUEUED', 'BUDGET', 'HOLD'],
        ...accounts.map(({ account, running, queued, budgets, hold }) => [
          account,
          String(running),
          String(queued),
          budgets.map(({ used, limit, period }) => `${used}/${limit} this ${period}`).join(', '),
          hold ? `[${hold.code}] ${waitingText(hold)}` : '',
        ]),
      ]),
  }),
};
