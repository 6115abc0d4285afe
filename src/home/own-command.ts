import { bundled } from './paths.ts';

export const packageFolder = bundled('..');

/** The `surf` command by its absolute paths, for a program that does not have the user's PATH. */
export const surfCommand = [process.execPath, bundled('cli.cjs')] as const;
