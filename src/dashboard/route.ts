import { runStates, type RunState } from '../../machines/workflow/state.ts';
import type { RowState } from '../contract/batches/views.ts';
import { isBatchId, isPanelId, isRunId } from '../contract/ids.ts';
import type { Filter } from '../contract/rounds/fields.ts';
import { Cell, useCell } from './cell.ts';

const filterFields = [
  'text',
  'state',
  'code',
  'provider',
  'profile',
  'label',
  'panel',
  'waiting_for',
  'since',
] as const;

/** Which of a batch's rows are listed. */
export interface RowFilter {
  state?: RowState;
  code?: string;
  offset?: number;
}

export type RunFilter = { state?: RunState; label?: string };

export type Route =
  | { view: 'overview' }
  | { view: 'rounds' | 'threads'; filter: Filter; before: string | undefined }
  | { view: 'round' | 'panel' | 'run'; id: string }
  | { view: 'runs'; filter: RunFilter; before: string | undefined }
  | { view: 'thread'; id: string; at: string | undefined }
  | { view: 'batches' }
  | { view: 'batch'; id: string; filter: RowFilter }
  | { view: 'tab'; tabId: number }
  | { view: 'unknown' };

function listLink(section: string, query: Record<string, string | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]);
  return given.length > 0 ? `#/${section}?${new URLSearchParams(given).toString()}` : `#/${section}`;
}

export const links = {
  overview: '#/',
  /** The link to a round or a panel. */
  round: (id: string): string => `#/rounds/${id}`,
  run: (id: string): string => `#/runs/${id}`,
  runs: (filter: RunFilter = {}, before?: string): string => listLink('runs', { ...filter, before }),
  threads: (filter: Filter = {}, before?: string): string => listLink('threads', { ...filter, before }),
  /** The link to the thread of a round or a panel. It opens at the turn of the round `at`. */
  thread: (id: string, at?: string): string => listLink(`threads/${id}`, { at }),
  batches: '#/batches',
  batch: (id: string, { state, code, offset }: RowFilter = {}): string =>
    listLink(`batches/${id}`, { state, code, offset: offset ? String(offset) : undefined }),
  tab: (tabId: number): string => `#/tabs/${tabId}`,
  rounds: (filter: Filter = {}, before?: string): string => listLink('rounds', { ...filter, before }),
};

/** Reads a filter from the address. Its values are not checked here: the engine refuses a bad one, and says why. */
function filterIn(query: URLSearchParams): Filter {
  return Object.fromEntries(filterFields.flatMap((name) => (query.get(name) ? [[name, query.get(name)]] : [])));
}

function parseRoute(hash: string): Route {
  const [, section = '', id, search] = /^#?\/?([^/?]*)\/?([^?]+)?(\?.*)?$/.exec(hash) ?? [];
  const query = new URLSearchParams(search);
  if (section === '') return { view: 'overview' };
  // Given a run's id, `show` answers with a run, which a round's page could not draw.
  if (id && (section === 'runs' || (section === 'rounds' && isRunId(id)))) return { view: 'run', id };
  if (id && (section === 'batches' || (section === 'rounds' && isBatchId(id)))) {
    const [state, code, offset] = ['state', 'code', 'offset'].map((name) => query.get(name) || undefined);
    return { view: 'batch', id, filter: { state: state as RowState | undefined, code, offset: Number(offset) || 0 } };
  }
  if (section === 'batches') return { view: 'batches' };
  if (section === 'rounds' && id) return { view: isPanelId(id) ? 'panel' : 'round', id };
  const before = query.get('before') || undefined;
  if (section === 'threads' && id) return { view: 'thread', id, at: query.get('at') || undefined };
  if (section === 'rounds' || section === 'threads') return { view: section, filter: filterIn(query), before };
  if (section === 'runs') {
    const state = runStates.find((one) => one === query.get('state'));
    return { view: 'runs', filter: { state, label: query.get('label') || undefined }, before };
  }
  if (section === 'tabs' && Number(id) > 0) return { view: 'tab', tabId: Number(id) };
  return { view: 'unknown' };
}

const route = new Cell(parseRoute(location.hash));
addEventListener('hashchange', () => route.set(parseRoute(location.hash)));

export const useRoute = (): Route => useCell(route);

export function go(link: string): void {
  location.hash = link;
}

/** Changes the address within a view: Back does not step through it, and the page does not scroll. */
export function replaceRoute(link: string): void {
  history.replaceState(history.state, '', link);
  route.set(parseRoute(location.hash));
}
