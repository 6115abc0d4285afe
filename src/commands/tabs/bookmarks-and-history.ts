import { originRefusalOf } from '../../base/origins.ts';
import { iso } from '../../base/time.ts';
import type { Connected } from '../../browser/links/extension/extensions.ts';
import { CdpError } from '../../browser/links/cdp-client.ts';
import { SurfError } from '../../base/errors.ts';
import type { VisitedPage } from '../../contract/extension-protocol.ts';
import type { OutputOf, ParsedInputOf } from '../../contract/index.ts';
import { MAX_URL_CHARS } from '../../contract/page/inspect-limits.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import { askerIn } from '../../engine/access.ts';
import { onlyProfile } from '../../engine/profile-choice.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { addressOf } from '../../engine/tabs/url.ts';
import { resolveTab } from '../../engine/tabs/resolve.ts';
import { originRulesOf } from '../../home/access/index.ts';

const NO_SUCH_METHOD = -32_601;

type ExtensionQuery = (extension: Connected) => Promise<{ places: VisitedPage[] }>;

async function placesFrom(
  call: Call,
  input: { profile?: string; reveal: boolean },
  ask: ExtensionQuery,
): Promise<OutputOf<'history'>> {
  const profile = await onlyProfile(call, input.profile);
  if (call.hub.browserOf(profile).profile.kind !== 'extension')
    throw new SurfError(
      'extension_required',
      `The profile ${profile} is not your own browser's, so surf reads no history or bookmarks in it.`,
    );
  const { places } = await ask(await call.hub.extensions.link(profile)).catch((error: unknown) => {
    if (!(error instanceof CdpError) || error.reply.code !== NO_SUCH_METHOD) throw error;
    throw new SurfError('extension_outdated', 'The extension that is loaded has no history or bookmarks.');
  });
  const origins = (await originRulesOf(askerIn(call))) ?? [];
  const allowed = places.filter(({ url }) => !originRefusalOf(origins, url));
  // A page without a title is listed under its address.
  const shown = (text: string): string => (input.reveal ? text : redactUrl(text)).slice(0, MAX_URL_CHARS);
  return {
    places: allowed.map(({ id, url, title, time }) => ({
      id,
      url: shown(url),
      title: shown(title),
      time: iso(time),
    })),
  };
}

async function pageOf(input: ParsedInputOf<'bookmark.remove'>, call: Call) {
  if (input.url === undefined) return resolveTab(call, input);
  return { url: addressOf(input.url), title: input.url, profile: input.profile };
}

const history: Handler<'history'> = ({ query = '', max, ...input }, call) =>
  placesFrom(call, input, (extension) => extension.ask('Surf.history', { query, max }));

const bookmarks: Handler<'bookmarks'> = ({ query = '', max, ...input }, call) =>
  placesFrom(call, input, (extension) => extension.ask('Surf.bookmarks', { query, max }));

const addBookmark: Handler<'bookmark.add'> = async (input, call) => {
  const { url, title, profile } = await pageOf(input, call);
  const bookmark = { url, title: input.title ?? title };
  return placesFrom(call, { ...input, profile }, (extension) => extension.ask('Surf.addBookmark', bookmark));
};

const removeBookmark: Handler<'bookmark.remove'> = async (input, call) => {
  const { url, profile } = await pageOf(input, call);
  return placesFrom(call, { ...input, profile }, (extension) => extension.ask('Surf.removeBookmarks', { url }));
};

export const bookmarkHandlers = { history, bookmarks, 'bookmark.add': addBookmark, 'bookmark.remove': removeBookmark };
