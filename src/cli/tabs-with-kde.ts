import type { InputOf } from '../contract/index.ts';
import { tabSeparated } from '../contract/tabs/views.ts';
import { annotateTabs } from '../desktop/match-windows.ts';
import type { Invocation } from './invocation.ts';
import { printResult } from './terminal.ts';

/** `tab.list --with-kde`. The desktop is read here, since the engine may have been started outside the session. */
export async function listTabsWithKde(
  { match, profile }: InputOf<'tab.list'>,
  invocation: Invocation,
): Promise<number> {
  const { client, local, signal, json } = invocation;
  // A window is known by its active tab, which may not be one that matches.
  const everyTab = await client.call('tab.list', { profile }, { signal });
  const tabs = match ? await client.call('tab.list', { match, profile }, { signal }) : everyTab;
  const listing = annotateTabs(tabs, await local.run('kde.spaces', {}), everyTab);
  const lines = listing.tabs.map(({ id, title, url, kde }) => [id, title, url, kde.desktop_index ?? '?']);
  return printResult(json, listing, tabSeparated(lines, ''));
}
