import { withNames } from '../define.ts';
import { applyCommands } from './apply.ts';
import { askCommands } from './ask.ts';
import { controlCommands } from './control.ts';
import { dryRunCommands } from './dry-run.ts';
import { fileCommands } from './files.ts';
import { listCommands } from './list.ts';
import { previewCommands } from './preview.ts';
import { promptlessCommands } from './promptless.ts';
import { resultCommands } from './result.ts';

export const roundCommands = withNames({
  ...askCommands,
  ...dryRunCommands,
  ...resultCommands,
  ...applyCommands,
  ...listCommands,
  ...controlCommands,
  ...previewCommands,
  ...promptlessCommands,
  ...fileCommands,
});
