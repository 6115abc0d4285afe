import type { engineCommands } from '../../contract/engine/index.ts';
import type { HandlersOf } from '../../engine/services.ts';
import { activityHandlers } from './activity.ts';
import { backupHandlers } from './backup.ts';
import { fleetHandlers } from './fleet.ts';
import { operateHandlers } from './operate.ts';
import { overviewHandlers } from './overview.ts';

export const engineHandlers: HandlersOf<typeof engineCommands> = {
  ...activityHandlers,
  ...backupHandlers,
  ...fleetHandlers,
  ...operateHandlers,
  ...overviewHandlers,
};
