import { UUID } from '../addresses.ts';
import type { Site } from '../site.ts';
import { page } from './page.ts';
import { wire } from './wire.ts';

export const claude: Site = {
  name: 'claude',
  title: 'Claude',
  newChatUrl: 'https://claude.ai/new',
  abilities: ['follow', 'model', 'effort', 'files'],
  addresses: {
    conversations: [{ path: String.raw`^/chat/(?<id>${UUID})/?(\?|$)`, url: '{origin}/chat/{id}' }],
    login: [String.raw`^https://claude\.ai/login\b`],
  },
  page,
  models: { scarceEffort: 'max' },
  wire,
};
