import type { Conversation } from '../../machines/round/record.ts';
import type { Provider } from './provider.ts';

function normalized(address: string): URL | null {
  const url = URL.parse(address);
  if (!url) return null;
  return Object.assign(url, {
    hash: '',
    host: url.host.replace(/^www\./, ''),
    pathname: url.pathname.replace(/\/+$/, ''),
  });
}

/** The conversation at an address. The `#` part is kept, because an app with hash routes names it there. */
function conversationOf(provider: Provider, address: string): Conversation | null {
  return provider.conversationAt(Object.assign(normalized(address)!, { hash: new URL(address).hash }));
}

/** Whether two addresses show the same conversation, or the same page apart from `www.`, a last slash or a `#`. */
export function isSamePlace(provider: Provider, one: string, other: string): boolean {
  const [first, second] = [normalized(one), normalized(other)];
  if (!first || !second) return false;
  const [id, otherId] = [one, other].map((address) => conversationOf(provider, address)?.id);
  return id === undefined ? first.href === second.href : id === otherId;
}

/** Where a round in a tab that shows `address` starts. Null if that is no place to type a prompt. */
export function startingPlace(provider: Provider, address: string): string | null {
  const url = URL.parse(address);
  if (!url) return null;
  const conversation = provider.conversationAt(url);
  url.hash = '';
  return conversation?.url ?? (provider.owns(url) ? url.href : null);
}
