import { withNames } from '../define.ts';
import { agentCommands } from './agents.ts';
import { browserCommands } from './browser.ts';
import { installCommands } from './install.ts';
import { remoteCommands } from './remote.ts';
import { modelKeyCommands } from './model-keys.ts';
import { simulatorCommands } from './simulator.ts';

export const setupCommands = withNames({
  ...installCommands,
  ...browserCommands,
  ...agentCommands,
  ...remoteCommands,
  ...modelKeyCommands,
  ...simulatorCommands,
});
