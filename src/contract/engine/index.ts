import { withNames } from '../define.ts';
import { activityCommands } from './activity.ts';
import { backupCommands } from './backup.ts';
import { doctorCommands } from './doctor.ts';
import { fleetCommands } from './fleet.ts';
import { lifecycleCommands } from './lifecycle.ts';
import { operateCommands } from './operate.ts';
import { overviewCommands } from './overview.ts';

export const engineCommands = withNames({
  ...lifecycleCommands,
  ...doctorCommands,
  ...operateCommands,
  ...fleetCommands,
  ...backupCommands,
  ...overviewCommands,
  ...activityCommands,
});
