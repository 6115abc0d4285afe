import type { tableCommands } from '../../../src/contract/page/table.ts';
import { readScopeOf } from '../element.ts';
import type { PageHandlers } from '../page-call.ts';

export const tableHandlers: PageHandlers<typeof tableCommands> = {
  async 'page.table'(input, call) {
    const { frame, query } = await readScopeOf(call, input);
    return call.tab.script(frame, 'readTable', query, input);
  },
};
