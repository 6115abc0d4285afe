import type { Round } from '../../../machines/round/record.ts';
import { hasEnded, states } from '../../../machines/round/state.ts';
import { SurfError } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import { firstRoundIdOf, isBatchId, isPanelId, isRunId, panelIdOf } from '../../contract/ids.ts';
import { isAddress, isMintedId, LAST, type Wanted } from '../../contract/references.ts';
import { oneLine, shortened } from '../../contract/text.ts';
import { listBatches } from '../../home/batch-files.ts';
import { providerAt } from '../../providers/index.ts';
import { isStored } from '../../store/archive-read.ts';
import type { Store } from '../../store/connection.ts';
import { latestOf } from '../../store/latest.ts';
import { idsStartingWith, listRounds, PAGE_SIZE } from '../../store/listing.ts';
import { findRound, roundsSentIn } from '../../store/records.ts';
import { oldestFirst } from '../../store/threads.ts';
import type { Call } from '../services.ts';

const SHORTEST_PREFIX = 4;
const MAX_CANDIDATES = 10;

type Asking = Pick<Call, 'caller' | 'machine' | 'store'>;

/** The name under which a caller's latest job is kept. Undefined if the caller cannot be told from others. */
export function callerKeyOf({ caller, machine }: Asking): string | undefined {
  const { via, origin, session, credential } = caller;
  if (via === 'workflow') return origin;
  if ((session ?? origin) === undefined) return undefined;
  // Each remote client has its own sessions and folders.
  const client = credential?.folder;
  return sha256(JSON.stringify([machine, client, session === undefined ? { origin } : { session }]));
}

async function lastOf(call: Asking, wanted: Wanted): Promise<string> {
  const key = callerKeyOf(call);
  if (key === undefined)
    throw new SurfError('bad_usage', `"${LAST}" is the caller's own, and this request does not say whose it is.`, {
      hint: 'Give the id. Over HTTP, you may instead send a Surf-Session header with each request.',
    });
  const id = await latestOf(call.store, key, wanted);
  if (id && wanted === 'round' && isRunId(id))
    throw new SurfError('unknown_round', `"${LAST}" is run ${id}, which has no round so far.`, {
      hint: "Give the round's id. Find it with: surf threads",
    });
  if (id) return id;
  const { via, session } = call.caller;
  const where = via === 'workflow' ? 'in or before this run' : session ? `in the session ${session}` : 'from here';
  const what = wanted === 'run' ? 'No workflow has been started' : 'Nothing has been asked';
  throw new SurfError('unknown_round', `${what} ${where}, so there is no "${LAST}".`, {
    hint: `It goes by SURF_SESSION, or else by the folder. Find the id: surf ${wanted === 'run' ? 'runs' : 'threads'}`,
  });
}

/** A conversation's newest round, which may be one that has yet to be sent. */
async function newestAt(store: Store, address: string): Promise<string> {
  const url = URL.parse(address) ?? URL.parse(`https://${address}`);
  const provider = providerAt(url?.href);
  const conversation = url && provider.owns(url) && provider.conversationAt(url);
  if (!conversation)
    throw new SurfError('bad_usage', `${address} is neither an id nor the address of a conversation.`, {
      hint: 'List the conversations: surf threads',
    });
  const open = states.filter((state) => !hasEnded(state));
  const unfinished = await Promise.all(
    open.map((state) => listRounds(store, { state, provider: provider.name }, 0, PAGE_SIZE)),
  );
  const rounds = await roundsSentIn(store, conversation.id);
  const goesThere = ({ conversation: own, request }: Round): boolean =>
    own ? own.id === conversation.id : rounds.some(({ id }) => id === request.parentId);
  for (const round of unfinished.flat().toSorted(oldestFirst)) if (goesThere(round)) rounds.push(round);
  const newest = rounds.toSorted(oldestFirst).findLast(({ request }) => !request.modes?.errand);
  if (newest) return newest.id;
  throw new SurfError('unknown_round', `surf has no round in ${conversation.url}.`, {
    hint: `To go on in it: surf ask --url ${conversation.url} PROMPT`,
  });
}

async function candidatesFor(store: Store, prefix: string): Promise<string[]> {
  if (isBatchId(prefix))
    return (await listBatches(store.home.paths)).flatMap(({ id }) => (id.startsWith(prefix) ? id : []));
  if (!isPanelId(prefix)) return idsStartingWith(store, prefix);
  const ids = await idsStartingWith(store, firstRoundIdOf(prefix));
  const panels: string[] = [];
  for (const id of ids) {
    if ((await findRound(store, id))?.round.request.panel?.id === panelIdOf(id)) panels.push(panelIdOf(id));
    if (panels.length > MAX_CANDIDATES) break;
  }
  return panels;
}

async function idStartingWith(store: Store, prefix: string): Promise<string> {
  const isWhole = await isStored(store, isPanelId(prefix) ? firstRoundIdOf(prefix) : prefix);
  if (isWhole || prefix.length < SHORTEST_PREFIX || !/^\w+$/.test(prefix)) return prefix;
  // Of the ids that callers choose, `row1` may be one that is not stored, and must never mean `row10`.
  const found = (await candidatesFor(store, prefix)).filter(isMintedId);
  if (found.length < 2) return found[0] ?? prefix;
  const candidates = found.slice(0, MAX_CANDIDATES);
  const lines = candidates.map(async (id) => {
    const round = isRunId(id) ? undefined : await findRound(store, isPanelId(id) ? firstRoundIdOf(id) : id);
    return `\n  ${id}  ${oneLine(shortened(round?.round.request.title ?? '', 60))}`.trimEnd();
  });
  const more = found.length > candidates.length ? '\n  and more' : '';
  throw new SurfError(
    'ambiguous_id',
    `Several ids start with ${prefix}:${(await Promise.all(lines)).join('')}${more}`,
    {
      details: { candidates },
    },
  );
}

/** The id that a reference stands for. What starts no id is given back, for its command to refuse in its own words. */
export async function resolveReference(call: Asking, reference: string, wanted: Wanted): Promise<string> {
  if (reference === LAST) return lastOf(call, wanted);
  return isAddress(reference) ? newestAt(call.store, reference) : idStartingWith(call.store, reference);
}
