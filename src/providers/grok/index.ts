import { UUID } from '../addresses.ts';
import type { Site } from '../site.ts';
import { page } from './page.ts';
import { wire } from './wire.ts';
import { pageOnX } from './x-page.ts';
import { wireOnX } from './x-wire.ts';

const aliases = { automatic: 'Auto', quick: 'Fast', thinking: 'Expert', think: 'Expert' };

export const grok: Site = {
  name: 'grok',
  title: 'Grok',
  newChatUrl: 'https://grok.com/',
  abilities: ['follow', 'model', 'files'],
  // `?rid=` names the newest message, and changes with each answer.
  addresses: { conversations: [{ path: String.raw`^/c/(?<id>${UUID})/?(\?|$)`, url: '{origin}/c/{id}' }] },
  page,
  wire,
  models: { aliases: { ...aliases, grok43: 'Grok 4.3', beta: 'Grok 4.3' } },
};

/** Grok on x.com: a separate app, with its own login and limits. */
export const grokOnX: Site = {
  name: 'grok-x',
  title: 'Grok on X',
  newChatUrl: 'https://x.com/i/grok',
  abilities: ['follow', 'model', 'research'],
  addresses: {
    conversations: [
      {
        path: String.raw`^/i/grok/?\?(.*&)?conversation=(?<id>\d+)(&|$)`,
        url: '{origin}/i/grok?conversation={id}',
      },
    ],
    login: [String.raw`^https://x\.com/(login|i/flow)\b`],
  },
  page: pageOnX,
  wire: wireOnX,
  tools: { research: { title: 'DeepSearch', row: '^DeepSearch$', chip: 'DeepSearch$', off: '^DeepSearch$' } },
  models: { aliases },
};
