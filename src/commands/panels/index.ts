import type { panelCommands } from '../../contract/panels/index.ts';
import type { HandlersOf } from '../../engine/services.ts';
import { askHandlers } from './ask.ts';
import { cancelHandlers } from './cancel.ts';
import { resultHandlers } from './result.ts';

export const panelHandlers: HandlersOf<typeof panelCommands> = { ...askHandlers, ...cancelHandlers, ...resultHandlers };
