import { actionsFor, type Parent } from '../../../machines/round/actions.ts';
import type { Round } from '../../../machines/round/record.ts';
import { candidateAccountsOf, hasEnded, continuationIdOf, stateOf } from '../../../machines/round/state.ts';
import { awaitsAdmission, holdsSlot } from '../../../machines/round/tags.ts';
import { valueOf, valueTextOf } from '../../base/answers/value.ts';
import { errors, type ErrorCode } from '../../base/error-codes.ts';
import { failure, type Failure } from '../../base/errors.ts';
import { iso } from '../../base/time.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { allProviders } from '../../providers/index.ts';
import { readAccount, slotsTaken, type AccountState } from '../../store/accounts.ts';
import type { Store } from '../../store/connection.ts';
import { readHeartbeat, type Heartbeat } from '../../store/progress.ts';
import { readText } from '../../store/records.ts';
import { holdOn } from '../sites/holds.ts';
import { awaitedParentOf } from './parents.ts';
import { viewFile } from './plan.ts';

const isoOrNull = (time: number | null | undefined): string | null => (time ? iso(time) : null);

/** What an unfinished round is waiting for. `accounts` are those that may run it. */
function waitingOf(
  round: Round,
  accounts: AccountState[],
  heartbeat?: Heartbeat,
  parent?: Parent,
): RoundView['waiting'] {
  const [account] = accounts;
  if (!account) return null;
  // A budget counts prompts, so it does not hold up a round whose prompt has gone.
  const holds = accounts.map((one) => holdOn(round.sent === 'no' ? one : { ...one, budgets: [] }));
  const [hold] = holds.includes(null) ? [] : holds;
  if (hold && (awaitsAdmission(round) || hold.code === 'profile_offline'))
    return { code: hold.code, message: hold.message, until: hold.until };
  if (round.step === 'needsHuman' && round.problem) return { ...round.problem, until: null };
  if (heartbeat?.waitingFor) return { ...heartbeat.waitingFor, until: null };
  if (!awaitsAdmission(round)) return null;
  const { parentId, transcript, tab } = round.request;
  if (tab && account.running === 0)
    return { code: 'tab', message: `It runs in tab ${tab.id}, once no other round has that.`, until: null };
  if (parentId && (parent?.step !== 'captured' || slotsTaken(account) === 0))
    return {
      code: 'parent',
      message: `It follows round ${parentId}${transcript ? '' : ', in the same conversation'}.`,
      until: null,
    };
  const running = slotsTaken(account);
  return running > 0
    ? { code: 'turn', message: `The account has ${running} running and ${account.queued} queued.`, until: null }
    : null;
}

function proofStatusOf({ step, sent, problem }: Round): RoundView['proof_status'] {
  if (step === 'captured') return 'response_proven';
  if (problem?.code === 'rate_limited') return 'rate_limited';
  if (problem && ['conversation_mismatch', 'witness_mismatch', 'tab_mismatch'].includes(problem.code))
    return 'wrong_tab';
  return ({ no: 'not_submitted', unknown: 'delivery_not_proven', yes: 'submitted_no_response_proof' } as const)[sent];
}

/** A failed round's next step, where its error's usual one does not fit. */
function ownHintOf(round: Round): string | undefined {
  const { id, step, request } = round;
  if (continuationIdOf(round)) return `The next round goes on from it. Collect that with: surf result ${id} --wait`;
  // The usual hints are about a prompt, and `download` and `sources` send none.
  return request.modes?.errand && step === 'failed' ? `Put that right, then run: surf recover ${id}` : undefined;
}

function errorOf(round: Round): Failure | undefined {
  const { id, step, problem, request, conversation } = round;
  const details = { id, provider: request.provider, conversation_url: conversation?.url };
  if (step === 'cancelled') return failure('cancelled', 'The round was cancelled.', { details });
  return problem && (step === 'failed' || step === 'needsHuman')
    ? failure(problem.code, problem.message, { details, hint: ownHintOf(round) })
    : undefined;
}

/** What a round is waiting for, with its remedy, if that is an error. */
export function waitingFailure({ id, provider, waiting }: RoundView): Failure | undefined {
  const isError = waiting && Object.hasOwn(errors, waiting.code);
  return isError ? failure(waiting.code as ErrorCode, waiting.message, { details: { id, provider } }) : undefined;
}

/** The problem that needs a person, if any: the round's own, or that of the account in which it is queued. */
export function personNeeded(view: RoundView): Failure | undefined {
  const { state, error, waiting } = view;
  if (state === 'needs_human') return error;
  const code = waiting?.code as ErrorCode;
  const isHeld = state === 'queued' && (errors[code]?.exit === 'needsPerson' || code === 'layout_changed');
  return isHeld ? waitingFailure(view) : undefined;
}

function fallbackWarning({ id, fallback, request }: Round): string[] {
  if (fallback.length === 0) return [];
  return [
    `The fallback was used: no known selector found ${fallback.join(', ')}. See: surf doctor --provider ${request.provider} --round ${id}`,
  ];
}

export function toView(round: Round, accounts: AccountState[], heartbeat?: Heartbeat, parent?: Parent): RoundView {
  const { request, answer, conversation, rolledOverFrom, selection } = round;
  return {
    id: round.id,
    provider: request.provider,
    profile: request.profile,
    state: stateOf(round),
    step: round.step,
    proof_status: proofStatusOf(round),
    proof: answer?.proof ?? null,
    capture: answer?.capture ?? null,
    fallback: round.fallback,
    sent: round.sent,
    conversation_url: conversation?.url ?? null,
    tab_id: request.tab?.id ?? round.tabId,
    focus_changed: round.focus?.hasMoved ?? null,
    model: { requested: request.choice.model, observed: round.model },
    effort: { requested: request.choice.effort, observed: selection?.effort ?? null },
    picker: selection && { label: selection.label, model: selection.model },
    attachments: request.attachments.map(viewFile),
    title: request.title,
    label: request.label,
    key: request.key,
    asked_by: request.askedBy,
    parent_id: request.parentId,
    panel_id: request.panel?.id,
    rollover: rolledOverFrom && { from: rolledOverFrom.url, to: conversation?.url ?? null },
    output: request.output,
    created_at: iso(round.createdAt),
    accepted_at: isoOrNull(round.acceptedAt),
    ended_at: isoOrNull(round.endedAt),
    chars: heartbeat?.chars ?? answer?.chars ?? 0,
    heartbeat_at: isoOrNull(heartbeat?.at),
    waiting: waitingOf(round, accounts, heartbeat, parent),
    artifacts: answer?.artifacts?.map(({ hash, ...artifact }) => ({ ...artifact, sha256: hash })) ?? [],
    citations: answer?.citations,
    modes: [
      ...(request.modes?.tools ?? []),
      ...(['work', 'temporary'] as const).filter((mode) => request.modes?.[mode]),
    ],
    archived: answer?.isArchived,
    continued_in: continuationIdOf(round) ?? undefined,
    warnings: [...round.warnings, ...fallbackWarning(round)],
    error: errorOf(round),
  };
}

/** The rounds' views, without their answers' text. */
export function viewRounds(store: Store, rounds: Round[]): Promise<RoundView[]> {
  const accountsOf = (round: Round): string[] => (hasEnded(round.step) ? [] : candidateAccountsOf(round));
  const states = new Map([...new Set(rounds.flatMap(accountsOf))].map((name) => [name, readAccount(store, name)]));
  const cannotFollow = allProviders().flatMap(({ name, abilities }) => (abilities.includes('follow') ? [] : name));
  const view = async (round: Round): Promise<RoundView> => {
    const accounts = await Promise.all(accountsOf(round).map((name) => states.get(name)!));
    const heartbeat = holdsSlot(round) ? await readHeartbeat(store, round.id) : undefined;
    const parent = await awaitedParentOf(store, round);
    const mayFollow = !cannotFollow.includes(round.request.provider);
    const actions = actionsFor(round, parent).filter((action) => action !== 'follow' || mayFollow);
    return { ...toView(round, accounts, heartbeat, parent), actions };
  };
  return Promise.all(rounds.map(view));
}

export async function viewRound(store: Store, round: Round): Promise<RoundView> {
  const [view] = (await viewRounds(store, [round])) as [RoundView];
  if (!round.answer || !hasEnded(round.step)) return view;
  const text = await readText(store, round.id, 'answer');
  if (round.step !== 'captured') return { ...view, partial_response: text };
  return { ...view, response: text, ...(round.answer.excerpt && valueOf(text, round.answer.excerpt)) };
}

/** What an output file gets of a captured round: its value if one was asked for, and else its answer. */
export async function readResultText(store: Store, { id, answer }: Pick<Round, 'id' | 'answer'>): Promise<string> {
  const text = await readText(store, id, 'answer');
  return answer?.excerpt ? valueTextOf(text, answer.excerpt) : text;
}
