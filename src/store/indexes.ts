import { SEND_TURN_MS } from '../../machines/round/policy.ts';
import { problems } from '../../machines/round/problems.ts';
import type { Round } from '../../machines/round/record.ts';
import { accountOf, candidateAccountsOf, stateOf, storedFilesOf } from '../../machines/round/state.ts';
import { awaitsAdmission, holdsSlot } from '../../machines/round/tags.ts';
import type { SignIn } from '../contract/views/engine.ts';
import { keys } from './keys.ts';
import { signInWrite } from './sign-ins.ts';

/** The sorted sets that a record is in, each with its score there. */
export type Indexes = Record<string, number>;
/** One Redis command, with its arguments, for a script to run. */
export type Write = string[];

/** Why a commit was turned down, although the machine allowed it. */
export type Refusal = 'no_slot' | 'conversation_taken' | 'tab_taken' | 'account_held' | 'turn_taken' | 'stale';

/** A commit's condition: fewer than `most` others are in the set `key`. `expiring` members lapse at their score. */
export interface Limit {
  key: string;
  /** Sets whose members count as well. */
  alongside?: string[];
  most: number;
  refusal: Refusal;
  expiring?: boolean;
}

const holdsSendTurn = ({ step }: Round): boolean => step === 'preparing' || step === 'sending';

/** The hash of what a captured round gave its caller: its checked value, or else its answer. */
export const replyHashOf = ({ step, answer }: Round): string | undefined =>
  step === 'captured' ? (answer?.valueHash ?? answer?.hash) : undefined;

/** The values by which a round can be listed. */
export function indexedValues(
  round: Round,
): Record<'state' | 'provider' | 'profile' | 'label' | 'code' | 'parent' | 'panel', string | null> {
  const { provider, profile, label, parentId: parent, panel } = round.request;
  const code = round.problem?.code ?? null;
  return { state: stateOf(round), provider, profile, label, code, parent, panel: panel?.id ?? null };
}

/**
 * A round's sorted sets. Every list, slot and claim follows from the record and is written with it, so none can leak.
 */
export function indexesOf(round: Round): Indexes {
  const { request, createdAt } = round;
  const account = accountOf(round);
  const indexes: Indexes = { [keys.all]: createdAt, [keys.bySentinel(request.sentinel)]: createdAt };
  for (const [field, value] of Object.entries(indexedValues(round))) {
    if (value !== null) indexes[keys.index(field, value)] = createdAt;
  }
  // A resumed round's time is halved, which keeps the order among resumed rounds and puts them before all new ones.
  for (const candidate of awaitsAdmission(round) ? candidateAccountsOf(round) : [])
    indexes[keys.waiting(candidate)] = round.resumed ? createdAt / 2 : createdAt;
  if (holdsSlot(round)) indexes[keys.slots(account)] = createdAt;
  if (holdsSlot(round) || round.sent !== 'no')
    indexes[keys.spent(account)] = round.acceptedAt ?? round.endedAt ?? round.updatedAt;
  if (round.holdsAccount) indexes[keys.holds(account)] = createdAt;
  if (holdsSendTurn(round)) indexes[keys.sendTurn(account)] = round.updatedAt + SEND_TURN_MS;
  if (round.holdsConversation && round.conversation) indexes[keys.conversation(round.conversation.id)] = createdAt;
  if (round.holdsTab && request.tab) indexes[keys.namedTab(request.tab.targetId)] = createdAt;
  for (const { hash } of storedFilesOf(round)) indexes[keys.blobUsers(hash)] = createdAt;
  if (round.sent === 'yes' && round.conversation) indexes[keys.sentIn(round.conversation.id)] = createdAt;
  const reply = replyHashOf(round);
  if (reply) indexes[keys.byAnswer(reply)] = createdAt;
  if (round.jobId) indexes[keys.withJob(request.profile)] = createdAt;
  if (round.endedAt !== null) indexes[keys.ended(request.machine)] = indexes[keys.endedAs(round.step)] = round.endedAt;
  return indexes;
}

/** What must be free for a round to go from `before` to `after`. */
export function limitsOn(
  before: Round,
  after: Round,
  slots: number,
  heldByAnother: boolean,
  sameLoginAccounts: string[] = [],
): Limit[] {
  const account = accountOf(after);
  const limits: Limit[] = [];
  const admitted = !holdsSlot(before) && holdsSlot(after);
  const takesTurn = !holdsSendTurn(before) && holdsSendTurn(after);
  if (admitted || takesTurn) {
    limits.push({ key: keys.stops(account), most: 1, expiring: true, refusal: 'account_held' });
    if (!after.holdsAccount) limits.push({ key: keys.holds(account), most: 1, refusal: 'account_held' });
  }
  if (admitted)
    limits.push({
      key: keys.slots(account),
      alongside: sameLoginAccounts.map(keys.slots),
      most: slots,
      refusal: 'no_slot',
    });
  if (admitted && after.conversation && !before.holdsConversation) {
    limits.push({ key: keys.conversation(after.conversation.id), most: 1, refusal: 'conversation_taken' });
  }
  if (admitted && after.request.tab && !before.holdsTab)
    limits.push({ key: keys.namedTab(after.request.tab.targetId), most: 1, refusal: 'tab_taken' });
  if (takesTurn) limits.push({ key: keys.sendTurn(account), most: 1, expiring: true, refusal: 'turn_taken' });
  // The machine was told that nobody holds the account: it must decide again if somebody has just taken it.
  if (after.holdsAccount && !before.holdsAccount && !heldByAnother) {
    limits.push({ key: keys.holds(account), most: 1, refusal: 'stale' });
  }
  return limits;
}

export function tabRegistrationWrites(tabId: number, profile: string, purpose: string): Write[] {
  return [
    ['HSET', keys.tabs(profile), String(tabId), purpose],
    ['HSET', keys.tab(tabId), 'profile', profile],
  ];
}

/**
 * Binds a round's tab id to the tab that it borrows. Each admission has its own id, and so its own queue and epochs.
 */
function borrowedTabWrites({ tabId, holdsTab, updatedAt, request: { tab, profile } }: Round): Write[] {
  if (!tab) return [];
  return holdsTab
    ? [['HSET', keys.tab(tabId!), 'run', tab.run, 'target', tab.targetId, 'borrowed', tab.targetId]]
    : [['ZADD', keys.keptTabs(profile), 'XX', String(updatedAt), tab.targetId]];
}

/** What a round's new step shows about its account's sign-in. */
function signInWrites(round: Round): Write[] {
  const { step, problem, updatedAt } = round;
  const obstacle = step === 'needsHuman' && problem && problems[problem.code] === 'signIn' && problem.code;
  const state = step === 'awaiting' ? 'signed_in' : (obstacle as SignIn['state'] | false | null);
  return state ? [signInWrite(accountOf(round), state, updatedAt)] : [];
}

/** The writes of a transition that outlast the round's own claims: owed files, tabs, cooldowns, spacing and sign-ins. */
export function sideWritesOf(before: Round | null, after: Round): Write[] {
  const { id, request } = after;
  const account = accountOf(after);
  const writes: Write[] = [];
  if (after.endedAt !== (before?.endedAt ?? null)) {
    const owing = keys.owingFiles(request.machine);
    writes.push(after.endedAt === null ? ['ZREM', owing, id] : ['ZADD', owing, String(after.endedAt), id]);
  }
  if (!before) return writes;
  if (after.holdsTab && !before.holdsTab) writes.push(...tabRegistrationWrites(after.tabId!, request.profile, id));
  if (after.holdsTab !== before.holdsTab) writes.push(...borrowedTabWrites(after));
  if (after.coolUntil !== before.coolUntil)
    writes.push(['ZADD', keys.stops(account), 'GT', String(after.coolUntil), 'cooldown']);
  if (before.sent === 'unknown' && (before.step === 'sending' || before.step === 'recovering')) {
    writes.push(['ZADD', keys.sendTurn(account), 'GT', String(after.updatedAt + request.spacingMs), 'spacing']);
  }
  const isShutOut = holdsSlot(before) && !request.tab && after.problem && problems[after.problem.code] === 'attach';
  if (isShutOut || (before.step === 'preflight' && after.problem?.code === 'layout_changed'))
    writes.push(['INCR', keys.layoutFailures(account)]);
  if (after.step !== before.step) writes.push(...signInWrites(after));
  if (after.step === 'preparing') writes.push(['DEL', keys.layoutFailures(account)]);
  return writes;
}
