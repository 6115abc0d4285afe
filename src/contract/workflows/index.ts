import * as library from './library.ts';
import * as runs from './runs.ts';

export const workflowCommands = {
  do: runs.start,
  runs: runs.list,
  resume: runs.resume,
  'workflow.list': library.list,
  'workflow.info': library.info,
  'workflow.validate': library.validate,
  'workflow.schema': library.schema,
  'workflow.trust': library.trust,
  'workflow.schedules': runs.schedules,
  'workflow.unschedule': runs.unschedule,
  use: runs.use,
  ...library.playbooks,
  'workflow.status': runs.status,
  'workflow.result': runs.result,
  'workflow.show': runs.show,
  'workflow.watch': runs.watch,
  'workflow.cancel': runs.cancel,
};
