import { withNames } from '../define.ts';
import { askCommands } from './ask.ts';
import { controlCommands } from './control.ts';
import { downloadCommands } from './download-and-sources.ts';
import { extractCommands } from './extract.ts';
import { fileCommands } from './files.ts';
import { listCommands } from './list.ts';
import { resultCommands } from './result.ts';

export const roundCommands = withNames({
  ...askCommands,
  ...resultCommands,
  ...listCommands,
  ...controlCommands,
  ...extractCommands,
  ...downloadCommands,
  ...fileCommands,
});
