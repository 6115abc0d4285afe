import type { Protocol } from 'devtools-protocol';
import { misuse, SurfError } from '../../../src/base/errors.ts';
import type { Cookie, cookieCommands } from '../../../src/contract/page/cookies.ts';
import { REDACTED } from '../../../src/base/secrets/redact.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';

type CdpCookie = Protocol.Network.Cookie;

function siteUrl({ page, tabId }: PageCall): string {
  if (/^https?:/.test(page.url())) return page.url();
  throw new SurfError('bad_usage', `Tab ${tabId} shows no site, so it has no cookies.`, {
    hint: 'Go to one with `surf go URL`, or add --domain.',
  });
}

/** Reads cookies on the tab's own session, which does not allow Playwright's browser-wide calls. */
async function cookiesOf(domain: string | undefined, call: PageCall): Promise<CdpCookie[]> {
  if (domain === undefined) return (await call.tab.send('Network.getCookies', { urls: [siteUrl(call)] })).cookies;
  const dotted = (host: string): string => host.toLowerCase().replace(/^\.?/, '.');
  const all = (await call.tab.send('Network.getAllCookies')).cookies;
  return all.filter((one) => dotted(one.domain).endsWith(dotted(domain)));
}

async function cookiesNamed(name: string, domain: string | undefined, call: PageCall): Promise<CdpCookie[]> {
  const found = (await cookiesOf(domain, call)).filter((one) => one.name === name);
  if (found.length === 0) throw new SurfError('unknown_cookie', `There is no cookie "${name}".`);
  return found;
}

function viewOf(cookie: CdpCookie, { hidesSecrets }: PageCall): Cookie {
  const { name, domain, path, httpOnly, secure, sameSite = null } = cookie;
  const value = httpOnly && hidesSecrets ? REDACTED : cookie.value;
  const expires = cookie.session ? null : new Date(cookie.expires * 1000).toISOString();
  return { name, value, domain, path, expires, http_only: httpOnly, secure, same_site: sameSite };
}

export const cookieHandlers: PageHandlers<typeof cookieCommands> = {
  'cookie.list': async ({ domain }, call) => ({
    cookies: (await cookiesOf(domain, call)).map((one) => viewOf(one, call)),
  }),

  'cookie.get': async ({ name, domain }, call) => viewOf((await cookiesNamed(name, domain, call))[0]!, call),

  async 'cookie.set'(input, call) {
    const { name, value, domain, path, expires, secure, http_only: httpOnly } = input;
    const place = domain === undefined ? { url: siteUrl(call) } : { domain };
    const cookie = { name, value, path, expires, httpOnly, ...(secure && { secure }), ...place };
    const reply = await call.tab.send('Network.setCookie', cookie).catch((error: unknown) => {
      if (call.tab.ended.aborted) throw error;
    });
    if (reply?.success) return { name };
    throw new SurfError('bad_usage', `The browser refused the cookie "${name}".`, {
      hint: 'Check its name, domain and path. A value has no ";", and at most 4,096 bytes.',
    });
  },

  async 'cookie.clear'({ name, domain, all }, call) {
    if (all === (name !== undefined)) throw misuse('cookie.clear', 'Name a cookie, or else give --all.');
    const unwanted = await (name === undefined ? cookiesOf(domain, call) : cookiesNamed(name, domain, call));
    for (const { name, domain, path, partitionKey } of unwanted)
      await call.tab.send('Network.deleteCookies', { name, domain, path, partitionKey });
    return { deleted: unwanted.map(({ name }) => name) };
  },
};
