import type { DrivenTab } from '../../browser/driven/tab.ts';
import { consoleOf } from '../../browser/inspect/console-log.ts';
import { networkOf } from '../../browser/inspect/network-log.ts';
import { secretsOf } from '../../browser/inspect/secrets.ts';
import type { pageCommands } from '../../contract/page/index.ts';
import { actHandlers } from './act.ts';
import type { PageHandlers } from './context.ts';
import { cookieHandlers } from './cookies.ts';
import { emulateHandlers } from './emulate.ts';
import { entryHandlers } from './entry.ts';
import { evidenceHandlers } from './evidence.ts';
import { frameHandlers } from './frames.ts';
import { lookHandlers } from './look.ts';
import { markHandlers } from './marks.ts';
import { navigateHandlers } from './navigate.ts';
import { perceptionHandlers } from './perception.ts';
import { pictureHandlers } from './pictures.ts';
import { recordHandlers } from './records.ts';
import { speedHandlers } from './speed.ts';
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
  ...recordHandlers,
  ...cookieHandlers,
  ...emulateHandlers,
  ...speedHandlers,
  ...markHandlers,
  ...evidenceHandlers,
};

/** Each is run when a tab is attached to, before its first command. */
export const fromAttach: ((tab: DrivenTab) => unknown)[] = [
  requestsOf,
  networkOf,
  (tab) => tab.unlessDialog(secretsOf(tab).ready),
  (tab) => consoleOf(tab).ready,
];
