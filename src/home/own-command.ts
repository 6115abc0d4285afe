import { distPath } from './paths.ts';

export const packageFolder = distPath('..');

/** The `surf` command by its absolute paths, for a program that does not have the user's PATH. */
export const surfCommand = [process.execPath, distPath('cli.cjs')] as const;
