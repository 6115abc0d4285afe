import { saying } from '../selectors.ts';
import type { Site } from '../site.ts';

/** Nothing marks a turn there, so the messages, the answers and Stop are left to the fallback. */
export const pageOnX: Site['page'] = {
  layouts: [
    {
      name: 'x.com',
      // Others, which cannot be seen or used, lie beside it.
      composer: 'textarea[placeholder^="Ask "]:enabled:not([aria-hidden="true"])',
      send: 'button[aria-label="Grok something"]',
      citation: '[data-testid="grok_citation_web_result"]',
    },
  ],
  // An answer may well link to some other site's login.
  signs: [{ code: 'signed_out', scope: 'page', selector: '[data-testid="loginButton"], a[href^="/login"]' }],
  private: 'nav, header, a[href*="conversation="]',
  recentLinks: 'a[href*="conversation="]',
  picker: {
    trigger: saying('button:not([role="menu"] *)', String.raw`^(Auto|Fast|Expert|Heavy|Grok \d[\d.]*( Beta)?)$`),
    row: '[role="menuitem"], [role="menuitemradio"]',
  },
  // DeepSearch is a toggle, in no menu.
  modes: { menuRow: 'button', chip: 'button:is([aria-pressed="true"], [aria-checked="true"])' },
};
