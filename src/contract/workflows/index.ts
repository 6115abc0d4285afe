import { withNames } from '../define.ts';
import { authoringCommands } from './authoring.ts';
import { libraryCommands } from './library.ts';
import { runCommands } from './runs.ts';
import { scheduleCommands } from './schedules.ts';
import { startCommands } from './start.ts';

export const workflowCommands = withNames({
  ...startCommands,
  ...runCommands,
  ...scheduleCommands,
  ...libraryCommands,
  ...authoringCommands,
});
