import type { Chunk, Observation, SeenControl } from '../contract/page/observation.ts';
import type { CandidateView } from '../contract/page/semantic-views.ts';
import { rankControls } from './keyless/rank.ts';

const MAX_CANDIDATES = 64;
const MAX_CHUNKS = 48;
const MAX_STATE_BYTES = 24 * 1024;
const TOGGLE_ROLE = /checkbox|radio|switch/;

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

export function candidateOf({ ref, role, name, type, text, states, tile }: SeenControl): CandidateView {
  const state = {
    ...(TOGGLE_ROLE.test(role) && { checked: states.includes('checked') }),
    ...(states.includes('selected') && { selected: true }),
  };
  return {
    id: ref,
    ref,
    role,
    name,
    type,
    text,
    ...(Object.keys(state).length > 0 && { state }),
    ...(tile && { tile }),
  };
}

/** A control as a model is shown it. Every field is named here, so that no address or markup can get in. */
function shownCandidate(control: SeenControl) {
  const { ref: _, state, ...candidate } = candidateOf(control);
  const { states, isFilled, heldInput } = control;
  const flags = ['disabled', 'invalid', 'required', 'expanded', 'pressed'].filter((flag) => states.includes(flag));
  const all = {
    ...state,
    ...Object.fromEntries(flags.map((flag) => [flag, true])),
    filled: isFilled,
    input: heldInput,
  };
  return { ...candidate, ...(Object.values(all).some((value) => value !== undefined) && { state: all }) };
}

export const pageOf = ({ origin, title, readyState, modals }: Observation) => ({ origin, title, readyState, modals });

/** The controls, those first that must not be cut: the user's own refs, the likeliest by words, and drawn icons. */
function byPriority({ query, controls }: Observation, refs: string[]): SeenControl[] {
  const { probabilities } = rankControls(query, controls);
  const weightOf = ({ ref, tile }: SeenControl): number =>
    Number(refs.includes(ref)) * 4 + Number(!!tile) * 2 + (probabilities[ref] ?? 0);
  return controls.toSorted((one, other) => weightOf(other) - weightOf(one));
}

/** As many of the first items as fit. */
function fitting<Item>(items: Item[], most: number, bytes: number, shown: (item: Item) => unknown): Item[] {
  let left = bytes;
  return items.slice(0, most).filter((item) => (left -= bytesOf(shown(item)) + 1) >= 0);
}

/** The part of an observation that a model is sent. */
export interface ModelView {
  state: object;
  /** The controls in the state, likeliest first. */
  controls: SeenControl[];
  chunks: Chunk[];
}

/** Fits an observation into a model's state. Text gets at least a third of the room, if it needs it. */
export function viewOf(seen: Observation, refs: string[] = [], extra: object = {}): ModelView {
  const frame = { ...pageOf(seen), ...extra, candidates: [], chunks: [] };
  const room = MAX_STATE_BYTES - bytesOf(frame);
  const forText = Math.min(room / 3, bytesOf(seen.chunks));
  const controls = fitting(byPriority(seen, refs), MAX_CANDIDATES, room - forText, shownCandidate);
  const candidates = seen.controls.filter((control) => controls.includes(control)).map(shownCandidate);
  const listed = new Set(controls.map(({ ref }) => ref));
  const withListed = seen.chunks.map((chunk) => ({ ...chunk, refs: chunk.refs.filter((ref) => listed.has(ref)) }));
  const chunks = fitting(withListed, MAX_CHUNKS, room - bytesOf(candidates), (chunk) => chunk);
  return { state: { ...frame, candidates, chunks }, controls, chunks };
}
