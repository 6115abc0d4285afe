import { withNames } from '../define.ts';
import { actCommands } from './act.ts';
import { assistCommands, chromeModelCommands } from './assist.ts';
import { cookieCommands } from './cookies.ts';
import { emulateCommands } from './emulate.ts';
import { evidenceCommands } from './evidence.ts';
import { pageFetchCommands } from './fetch.ts';
import { frameCommands } from './frames.ts';
import { healthCommands } from './health.ts';
import { inputCommands } from './input.ts';
import { logCommands } from './logs.ts';
import { markCommands } from './marks.ts';
import { navigateCommands } from './navigate.ts';
import { observationCommands } from './observation.ts';
import { pdfCommands } from './pdf.ts';
import { perceptionCommands } from './perception.ts';
import { performanceCommands } from './performance.ts';
import { readCommands } from './read.ts';
import { recordingCommands } from './recording.ts';
import { routeCommands } from './routes.ts';
import { screenshotCommands } from './screenshots.ts';
import { semanticCommands } from './semantic.ts';
import { sequenceCommands } from './sequences.ts';
import { visionCommands, visionPageCommands } from './vision.ts';
import { tableCommands } from './table.ts';
import { waitCommands } from './waits.ts';

/** The commands that the worker runs on a page. */
export const onPageCommands = withNames({
  ...navigateCommands,
  ...readCommands,
  ...chromeModelCommands,
  ...tableCommands,
  ...pdfCommands,
  ...screenshotCommands,
  ...visionPageCommands,
  ...perceptionCommands,
  ...observationCommands,
  ...actCommands,
  ...inputCommands,
  ...waitCommands,
  ...frameCommands,
  ...logCommands,
  ...routeCommands,
  ...cookieCommands,
  ...emulateCommands,
  ...performanceCommands,
  ...markCommands,
  ...evidenceCommands,
  ...recordingCommands,
});

export type OnPageCommandName = keyof typeof onPageCommands;

/** The commands on a page, and those that the daemon builds out of them. */
export const pageCommands = {
  ...onPageCommands,
  ...withNames({ ...pageFetchCommands, ...sequenceCommands, ...healthCommands, ...semanticCommands }),
  ...withNames({ ...assistCommands, ...visionCommands }),
};
