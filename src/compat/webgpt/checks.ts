import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { duration, outputPath, text } from '../../contract/fields.ts';
import type { TabView } from '../../contract/tabs/views.ts';
import type { CheckRun } from './check-run.ts';
import type { Meta } from './meta.ts';
import { collectSubmit, queueSubmit } from './submit.ts';
import { tabChoiceOf, target, type Target } from './target.ts';

export const checkFlags = z.strictObject({
  ...target.shape,
  create_tab: z.boolean().default(false).describe('Open a tab in the background for it'),
  model: text('MODEL', 'The model, as `surf models` lists it').optional(),
  reasoning: text('LABEL', 'The effort, as ChatGPT labels it; by default, as the account has it').optional(),
  timeout: duration('Give up on an answer after this long').optional(),
  output_dir: outputPath('Where the evidence goes; by default a new temporary folder', 'DIR').optional(),
});
export type CheckFlags = Partial<z.output<typeof checkFlags>> & { provider?: string };

export const checkTabs = (checkRun: CheckRun, profile: string | undefined) =>
  checkRun.call('tab_list', 'tab.list', { profile }, (tabs) => `${tabs.length} tabs are open`);

export const checkFocus = (checkRun: CheckRun, profile: string | undefined, name = 'focus_state') =>
  checkRun.call(
    name,
    'focus.state',
    { profile },
    ({ activeTabs }) => `in front: ${activeTabs.map(({ id }) => id).join(', ')}`,
  );

export const checkIdentity = (checkRun: CheckRun, flags: Partial<Target>): Promise<TabView | undefined> =>
  checkRun.call(
    'tab_identity',
    'tab.check',
    { ...tabChoiceOf(flags, checkRun.host.folder), provider: 'chatgpt' },
    ({ id, url }) => `tab ${id} is at ${url}`,
  );

export interface TestRound {
  meta: Meta;
  /** Empty unless the answer is proven. */
  answer: string;
}

/** Runs one real round, with its files in `subfolder`, and makes the checks that every sanity command wants. */
export async function runTestRound(
  checkRun: CheckRun,
  flags: CheckFlags,
  prompt: string,
  subfolder = '',
): Promise<TestRound> {
  const { output_dir: _, provider, ...asked } = flags;
  const notes: string[] = [];
  const say = (text: string): void => checkRun.host.say(notes[notes.push(text) - 1]!);
  const input = await checkRun.saveEvidence(join(subfolder, 'request.md'), `${prompt}\n`);
  const file = (ending: string): string => join(checkRun.folder!, subfolder, `response${ending}`);
  const paths = { output: file('.md'), raw_output: file('.raw.md'), meta_output: file('.meta.json') };
  const given = { ...asked, ...paths, input, remember: false, stdin: false };
  const host = { ...checkRun.host, say };
  const queued = await queueSubmit(given, host, provider);
  const { value: meta, error } = 'id' in queued ? await collectSubmit(given, queued, host) : queued;
  await checkRun.saveEvidence(
    join(subfolder, 'submit.stderr.log'),
    [...notes, ...(error ? [`[${error.code}] ${error.message}`] : []), ''].join('\n'),
  );

  const check = (name: string, ok: unknown, detail: string): void =>
    checkRun.check(join(subfolder, name), ok, detail, error);
  const isUnanswered = !!error && meta.sent === 'yes' && !meta.raw_contains_sentinel;
  check(isUnanswered ? 'missing_sentinel' : 'response_proven', !error, `${meta.proof_status}: ${meta.agent_diagnosis}`);
  if (error) return { meta, answer: '' };
  const answer = readFileSync(paths.output, 'utf8');
  check('controlled_tab', meta.controlled_tab_id === meta.requested_tab_id, `tab ${meta.controlled_tab_id} answered`);
  check(
    'clean_output',
    !meta.clean_contains_sentinel && !answer.includes(prompt),
    'it must have neither the sentinel nor the prompt',
  );
  check(
    'background_hidden_polls',
    meta.background_hidden_polls === 0,
    `the page was found asleep ${meta.background_hidden_polls} times`,
  );
  if (flags.activate === false)
    check(
      'focus_unchanged',
      meta.focus_changed === false,
      meta.focus_drift_warning ?? 'the front tab and window must not change',
    );
  return { meta, answer };
}

/** Runs a tiny round. Its random token makes it a new round, and shows that the answer is to this very prompt. */
export async function ping(checkRun: CheckRun, flags: CheckFlags, subfolder = ''): Promise<TestRound> {
  const token = `pong-${randomBytes(3).toString('hex')}`;
  const testRound = await runTestRound(
    checkRun,
    { ...flags, timeout: flags.timeout ?? 60 },
    `Reply with the word ${token}.\nThis only tests the connection.`,
    subfolder,
  );
  if (testRound.answer)
    checkRun.check(join(subfolder, 'pong'), testRound.answer.includes(token), `the answer must have ${token}`);
  return testRound;
}
