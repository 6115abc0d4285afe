import { saying } from '../selectors.ts';
import type { Site } from '../site.ts';

/** The page on x.com. Nothing marks a turn, so the messages, the answers and Stop are left to the fallback. */
export const pageOnX: Site['page'] = {
  layouts: [
    {
      name: 'x.com',
      // The page also has hidden and disabled textareas.
      composer: 'textarea[placeholder^="Ask "]:enabled:not([aria-hidden="true"])',
      send: 'button[aria-label="Grok something"]',
      citation: '[data-testid="grok_citation_web_result"]',
    },
  ],
  // Only relative links count, since an answer may link to another site's login.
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
