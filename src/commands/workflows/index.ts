import { result, runs, show, status, watch } from './result.ts';
import { cancel, resume } from './control.ts';
import { schedules, unschedule } from './schedules.ts';
import { start, use } from './start.ts';

export const workflowHandlers = {
  do: start,
  use,
  runs,
  resume,
  'workflow.status': status,
  'workflow.result': result,
  'workflow.show': show,
  'workflow.watch': watch,
  'workflow.cancel': cancel,
  'workflow.schedules': schedules,
  'workflow.unschedule': unschedule,
};
