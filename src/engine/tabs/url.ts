import { SurfError } from '../../base/errors.ts';

const BARE_HOST = /^([\w-]+(\.[\w-]+)+|localhost|\[[\da-f:]+\])(:\d+)?([/?#]|$)/i;
const LOCAL_HOST = /^((localhost|\d+(\.\d+){3})([:/?#]|$)|\[)/i;

/** Completes an address as a person types it. Refuses scripts, and the browser's own pages, which cannot be driven. */
export function addressOf(given: string): string {
  const typed = given.trim();
  const url = URL.parse(BARE_HOST.test(typed) ? `${LOCAL_HOST.test(typed) ? 'http' : 'https'}://${typed}` : typed);
  if (url && /^(https?:|file:|data:|about:blank$)/.test(url.href)) return url.href;
  throw new SurfError('bad_usage', `${given} is not an http or https address.`, {
    hint: 'Give one such as https://example.com/',
  });
}
