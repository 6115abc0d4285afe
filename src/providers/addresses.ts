import type { Conversation } from '../../machines/round/record.ts';
import type { Provider } from './provider.ts';
import type { Site } from './site.ts';

type Locator = Pick<
  Provider,
  'origins' | 'hasAddresses' | 'owns' | 'isLoginPage' | 'conversationAt' | 'conversationWithId'
>;

export const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;

const bare = (origin: string): string => origin.replace('://www.', '://');

const filled = (template: string, parts: Record<string, string | undefined>): string =>
  template.replaceAll(/\{(\w+)\}/g, (_, name: string) => parts[name] ?? '');

/** Builds the functions that recognise a site's addresses. */
export function locatorFor({ newChatUrl, addresses = {} }: Site): Locator {
  const home = new URL(newChatUrl);
  const origins = [home.origin, ...(addresses.origins ?? [])];
  const compiled = (patterns: string[] = []): RegExp[] => patterns.map((pattern) => new RegExp(pattern));
  const [starts, logins] = [compiled(addresses.starts), compiled(addresses.login)];
  const conversations = (addresses.conversations ?? []).map(({ path, url }) => ({ path: new RegExp(path), url }));
  const originOf = (url: URL): string | undefined => origins.find((origin) => bare(origin) === bare(url.origin));
  const pathOf = ({ pathname, search }: URL): string => pathname + search;

  function conversationAt(address: URL): Conversation | null {
    const origin = originOf(address);
    for (const { path, url } of origin ? conversations : []) {
      // An app with hash routes names its conversations after the `#`.
      const found = path.exec(pathOf(address)) ?? path.exec(pathOf(address) + address.hash);
      const id = found?.groups?.id;
      if (!id) continue;
      const upToMatch = found.input.slice(0, found.index + found[0].length);
      return { id, url: url ? filled(url, { ...found.groups, origin }) : origin + upToMatch };
    }
    return null;
  }

  return {
    origins,
    hasAddresses: conversations.length > 0,
    // Any other query may send by itself (`?q=`), or open a chat that cannot be found again.
    owns: (url) =>
      !!conversationAt(url) ||
      (!!originOf(url) && (pathOf(url) === pathOf(home) || starts.some((start) => start.test(pathOf(url))))),
    isLoginPage: ({ href }) => logins.some((login) => login.test(href)),
    conversationAt,
    conversationWithId(id, pageUrl) {
      const template = conversations[0]?.url;
      const page = URL.parse(pageUrl ?? '') ?? home;
      const patterns = originOf(page) ? [...starts, ...conversations.map(({ path }) => path)] : [];
      const { groups } = patterns.map((pattern) => pattern.exec(pathOf(page))).find(Boolean) ?? {};
      const parts = { ...groups, origin: originOf(page) ?? home.origin, id: encodeURIComponent(id) };
      const url = template && URL.parse(filled(template, parts));
      return url ? conversationAt(url) : null;
    },
  };
}
