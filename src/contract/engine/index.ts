import { withNames } from '../define.ts';
import { activityCommands } from './activity.ts';
import { configCommands } from './config.ts';
import { operateCommands } from './operate.ts';
import { overviewCommands } from './overview.ts';

export const engineCommands = withNames({
  ...operateCommands,
  ...configCommands,
  ...overviewCommands,
  ...activityCommands,
});
