import type { roundCommands } from '../../contract/rounds/index.ts';
import type { HandlersOf } from '../../engine/services.ts';
import { askHandlers } from './ask.ts';
import { controlHandlers } from './control.ts';
import { deleteHandlers } from './delete.ts';
import { downloadHandlers } from './download-and-sources.ts';
import { dryRunHandlers } from './dry-run.ts';
import { extractHandlers } from './extract.ts';
import { fileHandlers } from './files.ts';
import { listHandlers } from './list.ts';
import { previewHandlers } from './preview.ts';
import { resultHandlers } from './result.ts';

export const roundHandlers: HandlersOf<typeof roundCommands> = {
  ...askHandlers,
  ...dryRunHandlers,
  ...controlHandlers,
  ...deleteHandlers,
  ...downloadHandlers,
  ...extractHandlers,
  ...fileHandlers,
  ...listHandlers,
  ...previewHandlers,
  ...resultHandlers,
};
