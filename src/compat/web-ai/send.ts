import { statSync } from 'node:fs';
import { z } from 'zod';
import { SurfError } from '../../base/errors.ts';
import { parseDuration } from '../../contract/duration.ts';
import { duration, ignoredToggle, inputFiles, jobId, text, toggle } from '../../contract/fields.ts';
import type { InputOf } from '../../contract/index.ts';
import { modeFields } from '../../contract/rounds/modes.ts';
import {
  defineCompatCommand,
  defineRoundCommand,
  queueRound,
  report,
  roundTraits,
  type Host,
  type QueuedRound,
  type Report,
} from '../compat-command.ts';
import { modeFlags, modeInputOf } from './modes.ts';
import { askInputOf, questionFlags, usageError } from './question.ts';
import { collectAnswer, firstRoundIdOf, LABEL, sessionView, throwIfFailed } from './session.ts';
import { assertTakesPack, choiceOf, defaultTimeoutMs, packWarnings } from './vendors.ts';

/** How long `send` waits for the site to take the prompt. That can take an hour, and the caller needs the id. */
const SEND_WAIT = '40s';

export const copyFallback = ignoredToggle("the answer's Markdown is always taken exactly").meta({
  reaches: 'clipboardWrite',
});

export const sendFlags = questionFlags.extend({
  url: text('URL', 'Start from this page of the site').optional(),
  session: jobId('round', "Go on in this session's conversation").optional(),
  model: text('MODEL', 'instant, thinking, pro, or one that `surf models` lists').optional(),
  family: text('MODEL', 'The model, where --model gives the tier').optional(),
  effort: text('EFFORT', 'medium, high or xhigh').optional(),
  file: inputFiles('Attach this file').optional(),
  max_upload_file_size: z.coerce
    .number<number | string>()
    .int()
    .min(1)
    .meta({ value: 'BYTES', description: 'Refuse a larger --file' })
    .optional(),
  timeout: duration(
    'How long the answer may take; by default 1200 s, 600 s on Grok, and longer for Pro, Heavy or research',
  ).optional(),
  deadline: text('ISO', 'Give up at this time').optional(),
  reuse_tab: toggle('Use the tab that is in front, if it is on the site'),
  allow_copy_markdown_fallback: copyFallback,
  ...modeFlags.shape,
});
export type SendFlags = z.output<typeof sendFlags>;

export const timeoutMs = (flags: SendFlags): number =>
  flags.timeout === undefined ? defaultTimeoutMs(flags) : parseDuration(flags.timeout);

/** Fills in a session's site. A session that began on Pro also stays on Pro, and gets Pro's time. */
export async function withSessionTier<Flags extends SendFlags>(given: Flags, host: Host): Promise<Flags> {
  if (!given.session) return given;
  const { round } = await host.client.call('show', { id: given.session }, { signal: host.signal });
  const flags = given.vendor === 'chatgpt' ? { ...given, vendor: round.provider } : given;
  return round.effort.requested === 'pro' && !flags.model && !flags.effort ? { ...flags, model: 'pro' } : flags;
}

function untilDeadline(deadline: string): number {
  const ms = Date.parse(deadline) - Date.now();
  if (!(ms > 0) || !/^\d{4}-/.test(deadline)) throw usageError('--deadline is an ISO time that has not passed.');
  return ms;
}

function assertUploads({ file = [], inline_only, max_upload_file_size: most = Infinity }: SendFlags): void {
  if (inline_only && file.length > 0) throw usageError('--inline-only does not go with --file.');
  const large = file.find((path) => (statSync(path, { throwIfNoEntry: false })?.size ?? 0) > most);
  if (large) throw new SurfError('file_too_large', `${large} is larger than --max-upload-file-size, ${most} bytes.`);
}

async function tabOptionsOf({ url, reuse_tab, vendor }: SendFlags, host: Host): Promise<InputOf<'ask'>> {
  if (!reuse_tab && process.env.AGBROWSE_REUSE_TAB !== '1') return { url };
  const { activeTabId: tab_id } = await host.client.call('focus.state', {}, { signal: host.signal });
  const isUsable =
    tab_id !== null &&
    (await host.client.call('tab.check', { tab_id, provider: vendor, expect_url: url }).catch(() => false));
  return isUsable ? { tab_id } : { url };
}

/** Queues a session's first or next round. `more` overrides what the flags ask. */
export async function queueInSession(
  flags: SendFlags,
  deadlineMs: number,
  host: Host,
  more: InputOf<'ask'> = {},
): Promise<QueuedRound> {
  const { session, file, url } = flags;
  if (session && (url || flags.reuse_tab))
    throw usageError('A session has its own conversation: leave out --url and --reuse-tab.');
  assertUploads(flags);
  assertTakesPack(flags);
  const deadline = `${flags.deadline ? untilDeadline(flags.deadline) : deadlineMs}ms`;
  const asked = {
    ...askInputOf(flags),
    ...choiceOf(flags, host),
    file,
    deadline,
    label: LABEL,
    ...modeInputOf(flags),
    ...more,
  };
  // A follow-up always names the session's first round, so that a repeated command finds its own round and does not
  // follow it.
  if (session) return queueRound('follow', { ...asked, id: session }, host);
  return queueRound('ask', { ...asked, ...(!asked.temporary && (await tabOptionsOf(flags, host))) }, host);
}

export const sessionOf = async ({ session }: SendFlags, round: QueuedRound, host: Host): Promise<string> =>
  session ?? firstRoundIdOf(round, host);

/** Waits until the site has the prompt, and reports the session's id. */
async function reportSent(flags: SendFlags, queued: QueuedRound, host: Host): Promise<Report> {
  const [sessionId, warnings] = [await sessionOf(flags, queued, host), packWarnings(flags)];
  const round = await host.wait({ id: queued.id, wait: true, timeout: SEND_WAIT }, ({ sent }) => sent === 'yes');
  if (round.error?.code !== 'not_finished') throwIfFailed(sessionId, round);
  for (const warning of warnings) host.say(`Warning: ${warning}`);
  const view = { ...sessionView(sessionId, round, warnings), answerText: undefined };
  return report({ ...view, status: round.sent === 'yes' ? 'sent' : 'queued' }, sessionId);
}

export const send = defineCompatCommand({
  name: 'web-ai send',
  summary: "Send a prompt, and print its session's id.",
  example: 'surf web-ai send --vendor chatgpt --inline-only --prompt "hello" --json',
  ...roundTraits.once,
  input: sendFlags,
  async run(given, host) {
    const flags = await withSessionTier(given, host);
    return reportSent(flags, await queueInSession(flags, timeoutMs(flags), host), host);
  },
});

export const query = defineRoundCommand({
  name: 'web-ai query',
  summary: 'Send a prompt, and print its answer.',
  example: 'surf web-ai query --vendor chatgpt --inline-only --prompt "Name a prime"',
  input: sendFlags,
  phases: {
    async queue(given, host) {
      const flags = await withSessionTier(given, host);
      // A short wait must leave the answer for a later poll.
      return queueInSession(flags, Math.max(timeoutMs(flags), defaultTimeoutMs(flags)), host);
    },
    async collect(given, round, host) {
      const flags = await withSessionTier(given, host);
      const sessionId = await sessionOf(flags, round, host);
      host.say(`Session ${sessionId}`);
      const timeout = flags.deadline ? flags.timeout : `${timeoutMs(flags)}ms`;
      return collectAnswer(sessionId, { id: round.id, timeout }, host, { warnings: packWarnings(flags) });
    },
  },
});

export const work = defineCompatCommand({
  name: 'web-ai work send',
  summary: "Start a task in Work, and print its session's id.",
  example: 'surf web-ai work send --prompt "Analyze this repository" --power 4',
  ...roundTraits.once,
  input: sendFlags.omit({ session: true, model: true, family: true, effort: true }).extend({ power: modeFields.power }),
  run: async ({ power, ...flags }, host) =>
    reportSent(flags, await queueInSession(flags, timeoutMs(flags), host, { work: true, power }), host),
});
