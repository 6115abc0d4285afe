import type { InputOf } from '../contract/index.ts';
import type { Host } from './compat-command.ts';

const hosts = { grok: 'grok.com', 'grok-x': 'x.com' };
type Grok = keyof typeof hosts;
type Place = Pick<InputOf<'ask'>, 'url' | 'tab_id' | 'tab_url' | 'project' | 'profile'>;

/** The manuals have one Grok, and we have two sites. It is the manual's own, unless an address or a tab says otherwise. */
export async function grokAt(
  usual: Grok,
  { url, tab_id, tab_url, project, profile }: Place,
  host: Host,
): Promise<Grok> {
  const other = usual === 'grok' ? 'grok-x' : 'grok';
  const address = url ?? tab_url;
  if (address !== undefined) return URL.parse(address)?.hostname === hosts[other] ? other : usual;
  if ((tab_id ?? project) === undefined) return usual;
  // If the tab is on neither, the dispatch says why.
  return host.client.call('tab.check', { provider: other, tab_id, project, profile }, { signal: host.signal }).then(
    () => other,
    () => usual,
  );
}
