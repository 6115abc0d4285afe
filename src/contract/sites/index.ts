import { z } from 'zod';
import { defineCommand, internal, presets, withNames } from '../define.ts';
import { noInput, text, toggle } from '../fields.ts';
import { table, waitingText } from '../text.ts';
import { checkView } from '../views/checks.ts';
import { accountView, signInView } from '../views/engine.ts';
import { providerField, savedPages, savedReport, siteCheck } from './fields.ts';
import { loginText } from './text.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false });

const offerState = ({ selected, available }: { selected: boolean; available: boolean }): string =>
  selected ? 'selected' : available ? '' : 'greyed out';

export const siteCommands = withNames({
  login: defineCommand({
    summary: "Show a site in the engine's browser, for signing in.",
    example: 'surf login chatgpt',
    positionals: ['provider'],
    ...traits.idempotent,
    input: z.strictObject({
      provider: providerField,
      profile: text('NAME', 'The profile to sign in; a new name adds one').optional(),
      done: toggle('You have signed in: close the window that has no link, so that rounds go on'),
    }),
    output: z.object({
      provider: z.string(),
      profile: z.string(),
      url: z.string(),
      /** 0 unless the window is `linked`. */
      tab_id: z.int(),
      /** `unlinked`: the browser was restarted with no link, and rounds wait until it has quit. `closed`: after `--done`. */
      window: z.enum(['linked', 'unlinked', 'closed']),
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
  providers: defineCommand({
    summary: 'List the sites, and what each can do.',
    example: 'surf providers',
    ...traits.reads,
    reaches: 'rounds',
    input: noInput,
    output: z.object({
      providers: z.array(
        z.object({ name: z.string(), title: z.string(), url: z.string(), abilities: z.array(z.string()) }),
      ),
      files: z
        .array(z.object({ name: z.string(), file: z.string(), flaw: z.string().nullable() }))
        .describe('Your own site files, and what is wrong with each'),
    }),
    text: ({ providers, files }) =>
      [
        table([
          ['PROVIDER', 'ADDRESS', 'CAN ALSO DO'],
          ...providers.map(({ name, url, abilities }) => [name, url, abilities.join(' ')]),
        ]),
        ...files.map(({ name, file, flaw }) =>
          flaw ? `${name} cannot be used. ${file}: ${flaw}.` : `${name} uses ${file}`,
        ),
      ].join('\n'),
  }),
  models: defineCommand({
    summary: "List the models that the account offers, and the selected one's efforts; sends nothing.",
    example: 'surf models --json',
    ...traits.reads,
    reaches: 'rounds',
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
  'check-sign-in': defineCommand({
    summary: 'Load a site in a background tab, to see whether the profile is signed in there. Nothing is sent.',
    ...traits.idempotent,
    ...internal,
    input: z.strictObject({ provider: providerField, profile: siteCheck.profile }),
    output: signInView,
  }),
  'check-site': defineCommand({
    summary: "Try a site's hooks, on its page or on a round's saved one. Nothing is sent.",
    ...traits.reads,
    ...internal,
    input: z
      .strictObject(siteCheck)
      .refine(({ provider, round }) => provider ?? round, 'expected --provider or --round'),
    output: z.object({ checks: z.array(checkView), pages: savedPages }),
  }),

  'record-site': defineCommand({
    summary: "Ask a site one short prompt, and save a scrubbed report of the round's page and traffic.",
    ...traits.once,
    ...internal,
    needsStore: true,
    input: z.strictObject({ provider: z.string(), profile: siteCheck.profile }),
    output: z.object({ checks: z.array(checkView), report: savedReport }),
  }),
});
