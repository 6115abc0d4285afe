import { panelOf, type Panel } from '../../machines/round/panel.ts';
import type { Round } from '../../machines/round/record.ts';
import { SurfError } from '../base/errors.ts';
import { firstRoundIdOf } from '../contract/ids.ts';
import { membersOf, readFields } from './archive-read.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { readRounds } from './records.ts';

export async function roundsInPanel(store: Store, id: string): Promise<Round[]> {
  // If another machine has archived the panel, reading its first round makes that machine recall all of it.
  if (store.home.isShared) await readFields(store, firstRoundIdOf(id));
  return readRounds(store, await membersOf(store, keys.index('panel', id)));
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
