import type { DrivenTab } from '../../../src/browser/sessions/tab.ts';
import { consoleOf } from '../../../src/browser/sessions/inspect/console-log.ts';
import { networkOf } from '../../../src/browser/sessions/inspect/network-log.ts';
import { secretsOf } from '../../../src/browser/sessions/inspect/secrets.ts';
import type { pageCommands } from '../../../src/contract/page/index.ts';
import { actHandlers } from './act.ts';
import type { PageHandlers } from '../context.ts';
import { cookieHandlers } from './cookies.ts';
import { emulateHandlers } from './emulate.ts';
import { entryHandlers } from './input.ts';
import { evidenceHandlers } from './evidence.ts';
import { frameHandlers } from './frames.ts';
import { lookHandlers } from './read.ts';
import { markHandlers } from './marks.ts';
import { navigateHandlers } from './navigate.ts';
import { perceptionHandlers } from './perception.ts';
import { pictureHandlers } from './screenshots.ts';
import { recordHandlers } from './logs.ts';
import { speedHandlers } from './performance.ts';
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
