import { UUID } from '../addresses.ts';
import type { Site } from '../site.ts';
import { page } from './page.ts';
import { wire } from './wire.ts';

export const deepseek: Site = {
  name: 'deepseek',
  title: 'DeepSeek',
  newChatUrl: 'https://chat.deepseek.com/',
  abilities: ['follow'],
  addresses: {
    conversations: [{ path: String.raw`^/a/chat/s/(?<id>${UUID})/?(\?|$)`, url: '{origin}/a/chat/s/{id}' }],
    login: [String.raw`^https://chat\.deepseek\.com/sign_in\b`],
  },
  page,
  wire,
};
