import { UUID } from '../addresses.ts';
import type { Site } from '../site.ts';
import { page } from './page.ts';
import { wire } from './wire.ts';

export const kimi: Site = {
  name: 'kimi',
  title: 'Kimi',
  newChatUrl: 'https://www.kimi.com/',
  abilities: ['follow', 'model', 'files'],
  addresses: {
    origins: ['https://www.kimi.ai'],
    starts: [String.raw`^/\?chat_enter_method=new_chat$`],
    conversations: [
      {
        path: String.raw`^/chat/(?<id>${UUID}|[\da-zA-Z]{20})/?(\?|$)`,
        // Without the query the title loads, and no message does.
        url: '{origin}/chat/{id}?chat_enter_method=history',
      },
    ],
  },
  page,
  refusedFiles: ['.zip'],
  wire,
};
