import { newRound, type Round } from '../../../machines/round/record.ts';
import { continuationIdOf } from '../../../machines/round/state.ts';
import { parseInput } from '../../contract/parse-input.ts';
import { commands, type OutputOf, type ParsedInputOf } from '../../contract/index.ts';
import { auditFields, saveFields } from '../../contract/rounds/modes.ts';
import { sha256 } from '../../base/files.ts';
import { providerNamed } from '../../providers/index.ts';
import { storeTime, type Store } from '../../store/connection.ts';
import { createRound, redirectDuplicates } from '../../store/create.ts';
import { findRound, findRounds, loadRound } from '../../store/records.ts';
import { assertSupported } from '../sites/abilities.ts';
import { modesOf } from './modes.ts';
import { derivedFrom, providerNameOf, type AskInput } from './plan.ts';

const CONTINUE =
  'Your last answer was cut off. Go on from exactly where it stopped, in mid-word or inside a code block if need be. Repeat nothing, and add no preface.';

/**
 * Queues the round that asks for the rest of a cut-off answer, if one is due, and returns its id. The id is derived, so
 * it is queued once. It takes over the fingerprint, so the same command, run again, attaches to it.
 */
export async function ensureContinuation(store: Store, parent: Round): Promise<string | null> {
  const id = continuationIdOf(parent);
  if (!id) return null;
  const now = await storeTime(store);
  const { request } = parent;
  const { continuations, ...modes } = request.modes!;
  const continuation = newRound(
    id,
    {
      ...derivedFrom(request, 'Continue', CONTINUE, now),
      profiles: [request.profile],
      parentId: parent.id,
      url: null,
      tab: null,
      files: null,
      // Only the conversation that has the first part can give the rest.
      mayRollOver: false,
      modes: {
        ...modes,
        tools: undefined,
        work: undefined,
        power: undefined,
        continuations: continuations! - 1,
        continues: true,
      },
    },
    parent.conversation,
    now,
  );
  await createRound(store, continuation, { prompt: CONTINUE, again: true });
  return id;
}

/** The last stored part of a round's answer: its latest continuation, or else the round itself. */
export async function lastPartOf(store: Store, round: Round): Promise<Round> {
  const id = continuationIdOf(round);
  const next = id && (await findRound(store, id));
  return next ? lastPartOf(store, next.round) : round;
}

/** Like `lastPartOf`, but first queues a continuation that is due. For whoever acts on the rest of the answer. */
export async function ensureLastPart(store: Store, round: Round): Promise<Round> {
  const last = await lastPartOf(store, round);
  const id = await ensureContinuation(store, last);
  const next = id && (await findRound(store, id));
  return next ? ensureLastPart(store, next.round) : last;
}

const followUpId = (firstId: string, number: number): string => `${firstId}f${number}`;

/** The rounds that an id stands for, latest first: the whole series for its last `--follow-up`, else the one round. */
export async function seriesEndingAt(store: Store, round: Round): Promise<Round[]> {
  const firstId = round.request.modes?.firstId ?? round.id;
  const count = Number(/^f(\d+)$/.exec(round.id.slice(firstId.length))?.[1] ?? 0);
  const isLast = count > 0 && !(await findRound(store, followUpId(firstId, count + 1)));
  const earlierIds = isLast ? Array.from({ length: count }, (_, at) => (at ? followUpId(firstId, at) : firstId)) : [];
  const earlier = (await findRounds(store, earlierIds)).map((found) => found.round);
  return [round, ...earlier.toReversed()];
}

/** The flags that concern a series' result, and so go to its last round. */
const closingFields = [
  'output',
  'require_attachment',
  'archive',
  'aspect_ratio',
  ...Object.keys({ ...saveFields, ...auditFields }),
];

type AskOutput = OutputOf<'ask'>;

/**
 * `--follow-up`: queues every round now, under derived ids, and returns the last. The same command run again attaches by
 * the last, since the first may have ended hours before it.
 */
export async function withFollowUps<Input extends AskInput>(
  store: Store,
  asked: Input,
  first: (input: Input) => Promise<AskOutput>,
  follow: (input: ParsedInputOf<'follow'>) => Promise<AskOutput>,
): Promise<AskOutput> {
  const { follow_up: prompts = [], label, deadline, rollover, web_search, github } = asked;
  if (prompts.length === 0) return first(asked);
  // The first round has only some of the flags, and must not go if the last could not.
  const parent = asked.id === undefined ? undefined : (await loadRound(store, asked.id)).round;
  const provider = providerNamed(parent?.request.provider ?? providerNameOf(asked));
  assertSupported(provider, asked);
  modesOf(asked, provider);
  const closing = Object.fromEntries(Object.entries(asked).filter(([field]) => closingFields.includes(field)));
  const unset = Object.fromEntries(closingFields.map((field) => [field, undefined]));
  const head = await first({
    ...asked,
    ...unset,
    follow_up: undefined,
    series: sha256(JSON.stringify([prompts, closing])),
  });
  const { round } = await loadRound(store, head.id);
  const first_id = round.request.modes?.firstId ?? head.id;
  const shared = { label, deadline, rollover, web_search, github, first_id, again: true };
  const earlier: string[] = [];
  let last = { ...head, id: first_id };
  for (const [index, prompt] of prompts.entries()) {
    earlier.push(last.id);
    const request_id = followUpId(first_id, index + 1);
    const next = { ...shared, ...(index === prompts.length - 1 && closing), id: last.id, prompt, request_id };
    last = await follow(parseInput(commands.follow, next));
  }
  if (first_id === head.id) await redirectDuplicates(store, round, last.id);
  return { ...last, attached: head.attached, earlier_ids: earlier };
}
