import { withNames } from '../define.ts';
import { agentCommands } from './agents.ts';
import { browserCommands } from './browser.ts';
import { extensionCommands } from './extension.ts';
import { simulatorCommands } from './simulator.ts';

export const setupCommands = withNames({
  ...extensionCommands,
  ...browserCommands,
  ...agentCommands,
  ...simulatorCommands,
});
