import type { Site } from '../site.ts';
import { page } from './page.ts';
import { wire } from './wire.ts';

/** Further Google accounts in one browser put this in front. */
const ACCOUNT = String.raw`(?<account>/u/\d+)?`;

export const gemini: Site = {
  name: 'gemini',
  title: 'Gemini',
  newChatUrl: 'https://gemini.google.com/app',
  abilities: ['follow', 'model', 'effort', 'files', 'images', 'youtube'],
  addresses: {
    starts: [`^${ACCOUNT}/app/?$`],
    conversations: [
      { path: String.raw`^${ACCOUNT}/app/(?<id>[\da-f]{16})/?(\?|$)`, url: '{origin}{account}/app/{id}' },
    ],
    login: [String.raw`^https://accounts\.google\.com/`],
  },
  page,
  tools: { image: { title: 'Create image', row: '^Create image', off: '^Create image', chip: 'image' } },
  // The full size comes only as a download of the browser's, which would land among the person's own.
  products: {
    imageCaveat: "The image is Gemini's preview, about 1024 pixels wide. The full size is in the conversation.",
  },
  models: { scarceEffort: 'deep-think' },
  wire,
};
