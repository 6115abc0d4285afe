import { UUID } from '../addresses.ts';
import type { Site } from '../site.ts';
import { activeMode, page } from './page.ts';
import { wire } from './wire.ts';

export const perplexity: Site = {
  name: 'perplexity',
  title: 'Perplexity',
  newChatUrl: 'https://www.perplexity.ai/',
  abilities: ['follow', 'model', 'effort', 'files', 'research'],
  addresses: {
    // `/search/new/…`, which comes first, cannot be opened again. Older threads have a slug.
    conversations: [
      { path: String.raw`^/search/(?<id>${UUID}|[^/?]+-[\w.-]{22})/?(\?|$)`, url: '{origin}/search/{id}' },
    ],
  },
  page,
  tools: {
    research: {
      title: 'Deep research',
      opener: activeMode,
      row: '^Deep research',
      chip: '^Deep research',
      off: '^Search',
    },
  },
  refusedFiles: ['.zip'],
  citesLate: true,
  wire,
};
