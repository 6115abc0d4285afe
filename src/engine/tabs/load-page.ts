import { SurfError } from '../../base/errors.ts';
import type { Link } from '../../browser/links/link.ts';
import { handOver } from '../../browser/render/hand-over.ts';
import type { LoadLimits } from '../../browser/render/load.ts';
import { loadInBackground, type UserPage } from '../../browser/render/user-tab.ts';
import { originRulesOf } from '../../home/access/index.ts';
import { readReply } from '../../web/fetch/read-reply.ts';
import { checkUrl, resolveChecked, type Guard } from '../../web/http/guard.ts';
import { askerIn } from '../access.ts';
import { desktopOf } from '../desktop.ts';
import { onlyProfile } from '../profile-choice.ts';
import type { Call, Handler } from '../services.ts';

const MAX_PERSON_MS = 300_000;
/** The most that one load may take of the time that a person is given. */
const MAX_LOAD_MS = 30_000;

const CHECK = { code: 'page_challenge', shows: 'shows a check', task: 'Pass it' } as const;
const SIGN_IN = { code: 'page_login', shows: 'asks for a sign-in', task: 'Sign in' } as const;

/** What a page wants of a person, if anything. It is judged as the ladder judges it. */
async function wallOf(wanted: URL, { finalUrl, status, headers, html }: UserPage) {
  const type = { 'content-type': 'text/html; charset=utf-8' };
  const reply = { url: finalUrl, status: status ?? 200, headers: { ...headers, ...type }, body: Buffer.from(html) };
  const { verdict, obstacle } = await readReply('browser_user', wanted, reply, {});
  if (verdict === 'auth_required' || verdict === 'paywall') return SIGN_IN;
  return verdict === 'challenge' || obstacle === 'refusal' ? CHECK : undefined;
}

/** Loads a page and, if it has a check or a sign-in, tells the person and waits until they have passed it. */
async function loadWithPerson(call: Call, link: Link, url: URL, guard: Guard, limits: LoadLimits) {
  const waitMs = Math.min(limits.timeoutMs, MAX_PERSON_MS);
  const load = () => loadInBackground(link, url.href, guard, { ...limits, timeoutMs: Math.min(waitMs, MAX_LOAD_MS) });
  const first = await load();
  const wall = await wallOf(url, first);
  if (!wall) return { ...first, humanActed: false };

  const body = `${url.host} ${wall.shows}. ${wall.task} in the tab that has opened, within ${waitMs / 1000} s. If surf does not then go on, close the tab.`;
  call.warn(body);
  desktopOf(call)?.({ title: 'surf: a page is waiting for you', body });
  const tryAgain = async (): Promise<UserPage | undefined> => {
    const page = await load();
    return (await wallOf(url, page)) ? undefined : page;
  };
  const page = await handOver(link, url.href, first, tryAgain, { waitMs, signal: call.signal });
  if (typeof page === 'object') return { ...page, humanActed: true };
  const when = page === 'closed' ? 'and its tab has been closed' : `after ${waitMs / 1000} s`;
  throw new SurfError(wall.code, `${url.host} still ${wall.shows}, ${when}.`, {
    hint: `${wall.task} in your browser, then run the command again.`,
  });
}

/** The rungs of `fetch` that use the user's browser. */
export const loadInUserBrowser: Handler<'page.load'> = async (input, call) => {
  const url = checkUrl(input.url);
  const guard = { allowPrivate: input.allow_private, origins: await originRulesOf(askerIn(call)) };
  const limits = { timeoutMs: input.timeout_ms, maxBytes: input.max_bytes, signal: call.signal };
  if (!guard.allowPrivate) await resolveChecked(url.hostname, guard);
  const link = await call.hub.browserOf(await onlyProfile(call, input.profile)).link();
  const { finalUrl, status, headers, html, humanActed } = input.interactive
    ? await loadWithPerson(call, link, url, guard, limits)
    : { ...(await loadInBackground(link, url.href, guard, limits)), humanActed: false };
  return { final_url: finalUrl, status, headers, html, human_acted: humanActed };
};
