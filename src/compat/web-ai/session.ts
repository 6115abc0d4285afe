import { SurfError } from '../../base/errors.ts';
import type { InputOf } from '../../contract/index.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { report, type Host, type Report } from '../compat-command.ts';

/** A session is a round with this label, and its follow-ups. */
export const LABEL = 'web-ai';
const MAX_SEARCHED = 200;

export function statusOf({ state, sent }: Partial<RoundView>): string {
  const ended: Record<string, string> = { captured: 'complete', failed: 'error', cancelled: 'stopped' };
  return ended[state ?? ''] ?? (state === 'needs_human' ? 'blocked' : sent === 'yes' ? 'sent' : 'queued');
}

export function sessionView(sessionId: string, round: Partial<RoundView>, ownWarnings: string[] = []) {
  return {
    ok: true,
    vendor: round.provider,
    status: statusOf(round),
    sessionId,
    roundId: round.id,
    url: round.conversation_url ?? null,
    conversationUrl: round.conversation_url ?? null,
    answerText: round.response,
    artifacts: round.artifacts ?? [],
    researchMode: round.modes?.includes('research') ? 'deep' : undefined,
    warnings: [...ownWarnings, ...(round.warnings ?? [])],
  };
}

export async function listRounds(filter: InputOf<'rounds'>, { client, signal }: Host): Promise<RoundView[]> {
  const listed = await client.call('rounds', { ...filter, label: LABEL }, { signal });
  return 'rounds' in listed ? listed.rounds : [];
}

/** The round that a session began with, which gives it its id. */
export async function firstRoundIdOf({ id, parent_id }: RoundView, host: Host): Promise<string> {
  if (!parent_id) return id;
  return firstRoundIdOf((await host.client.call('show', { id: parent_id }, { signal: host.signal })).round, host);
}

/** The session's latest round. */
export async function latestRoundOf(id: string, host: Host): Promise<RoundView> {
  const { round, follow_ups } = await host.client.call('show', { id }, { signal: host.signal });
  return follow_ups.length > 0 ? latestRoundOf(follow_ups.at(-1)!.id, host) : round;
}

/** The session that is named, else the only one that is running, else the newest. */
export async function chooseSession(flags: { session?: string; vendor: string }, host: Host): Promise<string> {
  if (flags.session) return flags.session;
  const rounds = await listRounds({ provider: flags.vendor, limit: MAX_SEARCHED }, host);
  const sessionOf = ({ id, parent_id }: RoundView): string => {
    const parent = rounds.find((round) => round.id === parent_id);
    return parent ? sessionOf(parent) : (parent_id ?? id);
  };
  const running = [...new Set(rounds.filter(({ ended_at }) => !ended_at).map(sessionOf))];
  if (running.length > 1)
    throw new SurfError('ambiguous_tab', `${running.length} sessions are running: ${running.join(', ')}.`, {
      hint: 'Name one with --session.',
      details: { candidates: running.map((sessionId) => ({ sessionId })) },
    });
  if (rounds[0]) return running[0] ?? sessionOf(rounds[0]);
  throw new SurfError('unknown_round', 'There is no session yet.', { hint: 'See: surf web-ai send --help' });
}

export function throwIfFailed(sessionId: string, { error, sent, provider }: Partial<RoundView>): void {
  if (!error) return;
  const goesOn = error.code === 'not_finished' || error.code === 'interrupted';
  const hint = goesOn ? `It goes on. Collect it with: surf web-ai poll --session ${sessionId}` : error.hint;
  throw new SurfError(error.code, error.message, { hint, details: { ...error.details, provider, sessionId, sent } });
}

/** Waits for a round of the session, and reports its answer. */
export async function collectAnswer(
  sessionId: string,
  input: InputOf<'result'>,
  host: Host,
  { audit, warnings }: { audit?: (answer: string) => void; warnings?: string[] },
): Promise<Report> {
  const round = await host.wait({ ...input, wait: true });
  throwIfFailed(sessionId, round);
  audit?.(round.response!);
  const view = sessionView(sessionId, round, warnings);
  for (const warning of view.warnings) host.say(`Warning: ${warning}`);
  return report(view, round.response!, { collects: round.id });
}
