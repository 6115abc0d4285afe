import type { Binding } from '../../store/sessions.ts';
import type { OpenTab } from './open-tabs.ts';

/** The session of a caller that names none. */
export const DEFAULT_SESSION = 'default';

export const urlWithoutQuery = (url: string): string => {
  const { protocol = '', origin, pathname } = URL.parse(url) ?? {};
  return /^https?:$/.test(protocol) ? `${origin}${pathname}` : 'about:blank';
};

export function bindingTo(
  tab: Pick<OpenTab, 'id' | 'targetId' | 'profile' | 'link' | 'url'>,
  isOurs: boolean,
): Binding {
  const { id, targetId, profile, link, url } = tab;
  return { profile, run: link.run, targetId, tabId: id, place: urlWithoutQuery(url), isOurs };
}
