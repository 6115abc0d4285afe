import { describe, type ManifestEntry } from './describe.ts';
import { allCommands, type CommandName } from './index.ts';

/** The contract as plain data. The build writes it out, so that the CLI and the client start without loading zod. */
export const manifest = allCommands
  .filter(({ example }) => example !== null)
  .map(describe) as ManifestEntry<CommandName>[];
