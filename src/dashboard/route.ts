import { runStates, type RunState } from '../../machines/workflow/state.ts';
import { isPanelId } from '../contract/ids.ts';
import type { Filter } from '../contract/rounds.ts';
import { Cell, useCell } from './cell.ts';

const filterFields = ['text', 'state', 'code', 'provider', 'profile', 'label', 'panel', 'since'] as const;

export type Route =
  | { view: 'overview' }
  | { view: 'rounds'; filter: Filter; before: string | undefined }
  | { view: 'round'; id: string }
  | { view: 'panel'; id: string }
  | { view: 'runs'; state: RunState | undefined; offset: number }
  | { view: 'run'; id: string }
  | { view: 'tab'; tabId: number }
  | { view: 'unknown' };

export const links = {
  overview: '#/',
  /** Or a panel. */
  round: (id: string): string => `#/rounds/${id}`,
  run: (id: string): string => `#/runs/${id}`,
  runs: (state?: RunState, offset = 0): string =>
    `#/runs${state || offset ? `?state=${state ?? ''}&offset=${offset}` : ''}`,
  tab: (tabId: number): string => `#/tabs/${tabId}`,
  rounds(filter: Filter = {}, before?: string): string {
    const given = Object.entries({ ...filter, before }).filter((entry): entry is [string, string] => !!entry[1]);
    return given.length > 0 ? `#/rounds?${new URLSearchParams(given).toString()}` : '#/rounds';
  },
};

/** The values are not checked here: the engine refuses a bad one, and says why. */
function filterIn(query: URLSearchParams): Filter {
  return Object.fromEntries(filterFields.flatMap((name) => (query.get(name) ? [[name, query.get(name)]] : [])));
}

function parseRoute(hash: string): Route {
  const [, section = '', id, search] = /^#?\/?([^/?]*)\/?([^?]+)?(\?.*)?$/.exec(hash) ?? [];
  const query = new URLSearchParams(search);
  if (section === '') return { view: 'overview' };
  if (section === 'rounds' && id) return { view: isPanelId(id) ? 'panel' : 'round', id };
  if (section === 'rounds')
    return { view: 'rounds', filter: filterIn(query), before: query.get('before') || undefined };
  if (section === 'runs' && id) return { view: 'run', id };
  if (section === 'runs') {
    const state = runStates.find((one) => one === query.get('state'));
    return { view: 'runs', state, offset: Number(query.get('offset')) || 0 };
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
