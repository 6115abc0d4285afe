import { emulationOf, NOTHING_EMULATED } from '../../../src/browser/sessions/inspect/emulation.ts';
import { markerOf } from '../../../src/browser/sessions/inspect/marker.ts';
import { routesOf } from '../../../src/browser/sessions/inspect/routes.ts';
import type { markCommands } from '../../../src/contract/page/marks.ts';
import type { PageHandlers } from '../page-call.ts';

export const markHandlers: PageHandlers<typeof markCommands> = {
  grid: async (_, { tab, page }) => ({ grid: await tab.script(page.mainFrame(), 'toggleGrid') }),

  async mark(_, { tab }) {
    await markerOf(tab).show();
    return { marked: true };
  },

  async note({ words }, { tab }) {
    await markerOf(tab).show(words.join(' '));
    return { marked: true };
  },

  async release(_, { tab }) {
    await markerOf(tab).hide();
    await emulationOf(tab).change(NOTHING_EMULATED);
    await routesOf(tab).remove();
    tab.release();
    return { marked: false };
  },
};
