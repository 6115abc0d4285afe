import { applyDefaults } from './apply-defaults.ts';
import { checkAccess } from './check-access.ts';
import { hideSecrets } from './hide-secrets.ts';
import { logErrors } from './log-errors.ts';
import { noteLatestJob } from './note-latest.ts';
import { recordActivity } from './record-activity.ts';
import { refuseSourceCheck } from './refuse-source-check.ts';
import { repairStore } from './repair-store.ts';
import { warnOfDialog } from './warn-of-dialog.ts';
import { watchForOutage } from './watch-for-outage.ts';
import type { Middleware } from './types.ts';

/** The chain, outermost first. The repair waits for Redis, so it stands inside the watch for an outage. */
export const middleware: Middleware[] = [
  recordActivity,
  checkAccess,
  hideSecrets,
  refuseSourceCheck,
  applyDefaults,
  logErrors,
  warnOfDialog,
  watchForOutage,
  repairStore,
  noteLatestJob,
];
