import { text } from '../define.ts';
import { defineAction } from './define.ts';

const leavesPage = { despiteDialog: true, ignoresFrame: true };

export const navigate = {
  go: defineAction({
    name: 'go',
    aliases: ['navigate', 'nav'],
    summary: 'Open an address in the tab, and wait for it to load.',
    example: 'surf go https://example.com',
    positionals: ['url'],
    repeat: 'asStep',
    opensTab: true,
    ...leavesPage,
    fields: { url: text('URL', 'An http, https or file address; https:// may be left out') },
  }),
  back: defineAction({
    name: 'back',
    summary: "Go back in the tab's history.",
    example: 'surf back',
    ...leavesPage,
    fields: {},
  }),
  forward: defineAction({
    name: 'forward',
    summary: "Go forward in the tab's history.",
    example: 'surf forward',
    ...leavesPage,
    fields: {},
  }),
  'tab.reload': defineAction({
    name: 'tab.reload',
    aliases: ['reload'],
    summary: 'Load the page again.',
    example: 'surf tab.reload',
    topic: 'tabs',
    ...leavesPage,
    fields: {},
  }),
};
