import type { Site } from '../site.ts';
import { builder, exportSteps } from './builder.ts';
import { page } from './page.ts';
import { wire } from './wire.ts';

const login = [String.raw`^https://accounts\.google\.com/`, String.raw`^https://[^/]+/([^?#]*/)?signin\b`];

export const aistudio: Site = {
  name: 'aistudio',
  title: 'AI Studio',
  newChatUrl: 'https://aistudio.google.com/prompts/new_chat',
  abilities: ['follow', 'model', 'effort', 'files'],
  addresses: {
    starts: ['^(/app)?/prompts/new_chat$'],
    // A chat gets an address only if the account saves to Google Drive.
    conversations: [{ path: String.raw`^(/app)?/prompts/(?!new_)(?<id>[\w-]+)/?(\?|$)`, url: '{origin}/prompts/{id}' }],
    login,
  },
  page,
  citesLate: true,
  wire,
};

/** AI Studio's app builder. Each answer is an app, which is fetched as a zip. */
export const appBuilder: Site = {
  name: 'aistudio-build',
  title: 'AI Studio Build',
  newChatUrl: 'https://aistudio.google.com/apps',
  abilities: ['follow', 'model', 'downloads'],
  addresses: {
    conversations: [{ path: String.raw`^/apps/(?<id>[\w-]+(/[\w-]+)?)/?(\?|$)`, url: '{origin}/apps/{id}' }],
    login,
  },
  page: builder,
  products: { exportSteps },
};
