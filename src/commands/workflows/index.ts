import type { workflowCommands } from '../../contract/workflows/index.ts';
import type { HandlersOf } from '../../engine/services.ts';
import { controlHandlers } from './control.ts';
import { listHandlers } from './list.ts';
import { recordingHandlers } from './recording.ts';
import { resultHandlers } from './result.ts';
import { scheduleHandlers } from './schedules.ts';
import { startHandlers } from './start.ts';

export const workflowHandlers: HandlersOf<typeof workflowCommands> = {
  ...controlHandlers,
  ...listHandlers,
  ...recordingHandlers,
  ...resultHandlers,
  ...scheduleHandlers,
  ...startHandlers,
};
