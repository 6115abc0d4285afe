import type { onPageCommands } from '../../../src/contract/page/index.ts';
import { actHandlers } from './act.ts';
import type { PageHandlers } from '../page-call.ts';
import { chromeModelHandlers } from './chrome-model.ts';
import { cookieHandlers } from './cookies.ts';
import { emulateHandlers } from './emulate.ts';
import { inputHandlers } from './input.ts';
import { evidenceHandlers } from './evidence.ts';
import { frameHandlers } from './frames.ts';
import { readHandlers } from './read.ts';
import { recordingHandlers } from './recording.ts';
import { markHandlers } from './marks.ts';
import { navigateHandlers } from './navigate.ts';
import { observationHandlers } from './observe.ts';
import { perceptionHandlers } from './perception.ts';
import { screenshotHandlers } from './screenshots.ts';
import { logHandlers } from './logs.ts';
import { performanceHandlers } from './performance.ts';
import { visionHandlers } from './vision.ts';
import { pdfHandlers } from './pdf.ts';
import { routeHandlers } from './routes.ts';
import { tableHandlers } from './table.ts';
import { waitHandlers } from './waits.ts';

/** The commands that run on a page. Only the worker loads them. */
export const pageHandlers: PageHandlers<typeof onPageCommands> = {
  ...readHandlers,
  ...chromeModelHandlers,
  ...tableHandlers,
  ...pdfHandlers,
  ...screenshotHandlers,
  ...visionHandlers,
  ...perceptionHandlers,
  ...observationHandlers,
  ...navigateHandlers,
  ...actHandlers,
  ...inputHandlers,
  ...waitHandlers,
  ...frameHandlers,
  ...logHandlers,
  ...routeHandlers,
  ...cookieHandlers,
  ...emulateHandlers,
  ...performanceHandlers,
  ...markHandlers,
  ...evidenceHandlers,
  ...recordingHandlers,
};
