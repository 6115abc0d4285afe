import { z } from 'zod';
import { batchCommands } from './batches/index.ts';
import type { Command } from './define.ts';
import { engineCommands } from './engine/index.ts';
import { pageCommands } from './page/index.ts';
import { panelCommands } from './panels/index.ts';
import { roundCommands } from './rounds/index.ts';
import { setupCommands } from './setup/index.ts';
import { siteCommands } from './sites/index.ts';
import { tabCommands } from './tabs/index.ts';
import { threadCommands } from './threads/index.ts';
import { webCommands } from './web/index.ts';
import { workflowCommands } from './workflows/index.ts';

/** Every command, in the order that help lists them within a topic. */
export const commands = {
  ...roundCommands,
  ...threadCommands,
  ...panelCommands,
  ...batchCommands,
  ...workflowCommands,
  ...siteCommands,
  ...setupCommands,
  ...tabCommands,
  ...pageCommands,
  ...webCommands,
  ...engineCommands,
};

export type CommandName = keyof typeof commands;
export type LocalCommandName = {
  [Name in CommandName]: (typeof commands)[Name] extends { runsIn: 'caller' } ? Name : never;
}[CommandName];
export type EngineCommandName = Exclude<CommandName, LocalCommandName>;
/** A command's input as a caller gives it. */
export type InputOf<Name extends CommandName> = z.input<(typeof commands)[Name]['input']>;
/** A command's input as its handler gets it, with defaults filled in. */
export type ParsedInputOf<Name extends CommandName> = z.output<(typeof commands)[Name]['input']>;
export type OutputOf<Name extends CommandName> = z.output<(typeof commands)[Name]['output']>;
export type UpdateOf<Name extends CommandName> = z.output<NonNullable<(typeof commands)[Name]['update']>>;

export const allCommands: Command[] = Object.values(commands);
