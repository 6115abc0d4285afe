import type { DrivenTab } from '../../browser/driven/tab.ts';
import type { pageCommands } from '../../contract/page/index.ts';
import { actHandlers } from './act.ts';
import type { PageHandlers } from './context.ts';
import { entryHandlers } from './entry.ts';
import { frameHandlers } from './frames.ts';
import { lookHandlers } from './look.ts';
import { navigateHandlers } from './navigate.ts';
import { perceptionHandlers } from './perception.ts';
import { pictureHandlers } from './pictures.ts';
import { requestsOf, waitHandlers } from './waits.ts';

/** The commands that run on a page. Only the worker loads them. */
export const pageHandlers: PageHandlers<typeof pageCommands> = {
  ...lookHandlers,
  ...pictureHandlers,
  ...perceptionHandlers,
  ...navigateHandlers,
  ...actHandlers,
  ...entryHandlers,
  ...waitHandlers,
  ...frameHandlers,
};

/** Each is run when a tab is attached to, before its first command. */
export const fromAttach: ((tab: DrivenTab) => unknown)[] = [requestsOf];
