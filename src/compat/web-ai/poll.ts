import { z } from 'zod';
import { duration, ignoredToggle, jobId } from '../../contract/fields.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { defineCompatCommand, delegate, report, roundTraits, type Host, type Report } from '../compat-command.ts';
import { auditFlags, auditorFor } from './modes.ts';
import { usageError, vendor } from './question.ts';
import { copyFallback } from './send.ts';
import { chooseSession, collectAnswer, latestRoundOf, listRounds, sessionView, statusOf } from './session.ts';

const session = jobId('round', 'The session; by default the only one that is running, or else the newest').optional();

const pollFlags = z.strictObject({
  vendor,
  session,
  timeout: duration("Stop waiting after this long; by default, at the session's deadline").optional(),
  navigate: ignoredToggle('a closed tab is always opened again'),
  allow_copy_markdown_fallback: copyFallback,
  ...auditFlags.shape,
});
type PollFlags = z.output<typeof pollFlags>;

const mayHaveAnswer = ({ state, sent }: RoundView): boolean =>
  sent !== 'no' && (state === 'failed' || state === 'needs_human');

/** Waits for a session's answer. A failed round is recovered if the caller resumes, or extends its deadline. */
async function runPoll(flags: PollFlags, host: Host, resumes = false): Promise<Report> {
  const audit = auditorFor(flags);
  const sessionId = await chooseSession(flags, host);
  const round = await latestRoundOf(sessionId, host);
  const extendsDeadline = flags.timeout !== undefined && round.error?.code === 'deadline_exceeded';
  if (mayHaveAnswer(round) && (resumes || extendsDeadline))
    await host.client.call('recover', { id: round.id }, { signal: host.signal });
  return collectAnswer(sessionId, { id: round.id, timeout: flags.timeout }, host, { audit });
}

const pollCommand = (name: string, summary: string) =>
  defineCompatCommand({
    name,
    summary,
    example: `surf ${name} --vendor chatgpt --session ID`,
    ...roundTraits.reads,
    input: pollFlags,
    run: (flags, host) => runPoll(flags, host),
  });

export const poll = pollCommand('web-ai poll', "Wait for a session's answer, and print it.");
export const watch = pollCommand('web-ai watch', 'The same as web-ai poll.');

export const stop = defineCompatCommand({
  name: 'web-ai stop',
  summary: "Cancel a session's round.",
  example: 'surf web-ai stop --session ID',
  ...roundTraits.once,
  input: z.strictObject({ vendor, session }),
  async run(flags, host) {
    const sessionId = await chooseSession(flags, host);
    const latest = await latestRoundOf(sessionId, host);
    const round = latest.ended_at
      ? latest
      : ((await host.client.call('cancel', { id: latest.id }, { signal: host.signal })) as RoundView);
    return report(sessionView(sessionId, round), statusOf(round));
  },
});

export const status = defineCompatCommand({
  name: 'web-ai status',
  summary: "Show whether the browser answers, the site's open tabs and any hold on the account.",
  example: 'surf web-ai status --vendor chatgpt',
  ...roundTraits.reads,
  input: z.strictObject({ vendor }),
  async run({ vendor: provider }, host) {
    const options = { signal: host.signal };
    const tabs = await host.client.call('tab.list', {}, options);
    const { accounts } = await host.client.call('account', { provider }, options);
    const warnings = accounts.flatMap(({ hold }) => hold?.message ?? []);
    const ok = warnings.length === 0 || warnings.length < accounts.length;
    const onSite = tabs.filter(({ url }) => URL.parse(url)?.hostname.split('.').includes(provider));
    const found = { ok, vendor: provider, status: ok ? 'ready' : 'blocked', tabs: onSite, accounts, warnings };
    return report(found, [found.status, ...warnings].join('\n'));
  },
});

export const sessions = defineCompatCommand({
  name: 'web-ai sessions',
  summary: 'List the sessions, or show or resume one.',
  example: 'surf web-ai sessions show ID --json',
  ...roundTraits.once,
  positionals: ['action', 'session'],
  input: pollFlags.extend({
    action: z
      .enum(['list', 'show', 'doctor', 'resume', 'reattach'])
      .default('list')
      .describe('list, show, doctor, resume or reattach'),
    session: jobId('round', 'The session').optional(),
  }),
  async run({ action, ...flags }, host) {
    if (action === 'list') {
      const rounds = await listRounds({ provider: flags.vendor }, host);
      const all = rounds.filter(({ parent_id }) => !parent_id).map((round) => sessionView(round.id, round));
      const lines = all.map((one) => [one.sessionId, one.status, one.url ?? ''].join('\t'));
      return report({ ok: true, status: 'list', sessions: all }, lines.join('\n'));
    }
    if (!flags.session) throw usageError(`Name the session: surf web-ai sessions ${action} ID`);
    if (action === 'resume' || action === 'reattach') return runPoll(flags, host, true);
    const { id } = await latestRoundOf(flags.session, host);
    if (!host.json) return delegate('status', { id });
    const round = (await host.client.call('status', { id }, { signal: host.signal })) as RoundView;
    const shown = { ...sessionView(flags.session, round), answer: round.response ?? null };
    return report({ ok: true, status: action, session: shown, round }, '');
  },
});
