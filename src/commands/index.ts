import type { commands } from '../contract/index.ts';
import type { HandlersOf } from '../engine/services.ts';
import { batchHandlers } from './batches/index.ts';
import { engineHandlers } from './engine/index.ts';
import { pageHandlers } from './page/index.ts';
import { panelHandlers } from './panels/index.ts';
import { roundHandlers } from './rounds/index.ts';
import { setupHandlers } from './setup/index.ts';
import { siteHandlers } from './sites/index.ts';
import { tabHandlers } from './tabs/index.ts';
import { threadHandlers } from './threads/index.ts';
import { workflowHandlers } from './workflows/index.ts';

/** The daemon's handlers. Those of the commands that run in the caller are in `src/local`. */
export const handlers: HandlersOf<typeof commands> = {
  ...roundHandlers,
  ...threadHandlers,
  ...panelHandlers,
  ...batchHandlers,
  ...workflowHandlers,
  ...engineHandlers,
  ...siteHandlers,
  ...setupHandlers,
  ...tabHandlers,
  ...pageHandlers,
};
