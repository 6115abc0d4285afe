import type { Protocol } from 'devtools-protocol';
import { misuse, SurfError } from '../../../src/base/errors.ts';
import type { Cookie, cookieCommands } from '../../../src/contract/page/cookies.ts';
import { REDACTED } from '../../../src/base/secrets/redact.ts';
import type { PageCall, PageHandlers } from '../context.ts';

interface Choice {
  domain?: string;
}

function siteUrl({ page, tabId }: PageCall): string {
  if (/^https?:/.test(page.url())) return page.url();
  throw new SurfError('bad_usage', `Tab ${tabId} shows no site, so it has no cookies.`, {
    hint: 'Go to one with `surf go URL`, or add --domain.',
  });
}

/**
 * Reads cookies on the tab's own session. Playwright's calls are browser-wide, which a tab's connection does not allow.
 */
async function cookiesOf({ domain }: Choice, call: PageCall): Promise<Protocol.Network.Cookie[]> {
  if (domain === undefined) return (await call.tab.send('Network.getCookies', { urls: [siteUrl(call)] })).cookies;
  const dotted = (host: string): string => host.toLowerCase().replace(/^\.?/, '.');
  const all = (await call.tab.send('Network.getAllCookies')).cookies;
  return all.filter((one) => dotted(one.domain).endsWith(dotted(domain)));
}

async function cookiesNamed(name: string, choice: Choice, call: PageCall): Promise<Protocol.Network.Cookie[]> {
  const found = (await cookiesOf(choice, call)).filter((one) => one.name === name);
  if (found.length === 0) throw new SurfError('unknown_cookie', `There is no cookie "${name}".`);
  return found;
}

const viewOf = (
  { name, value, domain, path, expires, session, httpOnly, secure, sameSite }: Protocol.Network.Cookie,
  call: PageCall,
): Cookie => ({
  name,
  value: httpOnly && call.hidesSecrets ? REDACTED : value,
  domain,
  path,
  expires: session ? null : new Date(expires * 1000).toISOString(),
  http_only: httpOnly,
  secure,
  same_site: sameSite ?? null,
});

export const cookieHandlers: PageHandlers<typeof cookieCommands> = {
  'cookie.list': async (input, call) => ({ cookies: (await cookiesOf(input, call)).map((one) => viewOf(one, call)) }),

  'cookie.get': async (input, call) => viewOf((await cookiesNamed(input.name, input, call))[0]!, call),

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

  async 'cookie.clear'(input, call) {
    if (input.all === (input.name !== undefined)) throw misuse('cookie.clear', 'Name a cookie, or else give --all.');
    const unwanted = await (input.name === undefined ? cookiesOf(input, call) : cookiesNamed(input.name, input, call));
    for (const { name, domain, path, partitionKey } of unwanted)
      await call.tab.send('Network.deleteCookies', { name, domain, path, partitionKey });
    return { deleted: unwanted.map(({ name }) => name) };
  },
};
