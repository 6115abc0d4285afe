import { panelOf, type Panel } from '../../machines/round/panel.ts';
import type { Round } from '../../machines/round/record.ts';
import { SurfError } from '../contract/errors.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { findRounds } from './records.ts';

export async function roundsInPanel(store: Store, id: string): Promise<Round[]> {
  const found = await findRounds(store, await store.zrange(keys.index('panel', id), '0', '-1'));
  return found.map(({ round }) => round);
}

export async function findPanel(store: Store, id: string): Promise<Panel | undefined> {
  return panelOf(await roundsInPanel(store, id));
}

export async function loadPanel(store: Store, id: string): Promise<Panel> {
  const rounds = await roundsInPanel(store, id);
  const panel = panelOf(rounds);
  if (panel) return panel;
  if (rounds.length === 0) throw new SurfError('unknown_round', `There is no panel ${id}.`);
  throw new SurfError('record_corrupt', `A round of panel ${id} cannot be read.`, {
    hint: `See the others: surf rounds --panel ${id}`,
  });
}
