import { plainText } from '../fields.ts';
import { defineAction } from './action.ts';
import { downloadFields } from './downloads.ts';

const leavesPage = { despiteDialog: true, ignoresFrame: true };

export const navigateCommands = {
  go: defineAction({
    aliases: ['navigate', 'nav'],
    summary: 'Open an address in the tab, and wait for it to load.',
    example: 'surf go https://example.com',
    positionals: ['url'],
    repeat: 'asStep',
    opensTab: true,
    ...leavesPage,
    fields: { url: plainText('URL', 'An http, https or file address; https:// may be left out'), ...downloadFields },
  }),
  back: defineAction({
    summary: "Go back in the tab's history.",
    example: 'surf back',
    ...leavesPage,
  }),
  forward: defineAction({
    summary: "Go forward in the tab's history.",
    example: 'surf forward',
    ...leavesPage,
  }),
  'tab.reload': defineAction({
    aliases: ['reload'],
    summary: 'Load the page again.',
    example: 'surf tab.reload',
    topic: 'tabs',
    ...leavesPage,
  }),
};
