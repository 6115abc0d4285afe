import type { Site } from '../site.ts';
import { page } from './page.ts';
import { wire } from './wire.ts';

/** The path's prefix for a browser's second and later Google accounts. */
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
  // The full-size image comes only as a browser download, which would land in the user's own downloads.
  products: {
    imageCaveat: "The image is Gemini's preview, about 1024 pixels wide. The full size is in the conversation.",
  },
  models: { scarceEffort: 'deep-think' },
  wire,
};
