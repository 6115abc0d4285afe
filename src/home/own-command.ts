import { bundled } from './paths.ts';

export const packageFolder = bundled('..');

/** `surf`, for a program that has no use of the user's PATH. */
export const surfCommand = [process.execPath, bundled('cli.cjs')] as const;
