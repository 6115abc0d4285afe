import { act } from './act.ts';
import { navigate } from './navigate.ts';

/** The commands that run on a page, in the worker. */
export const pageCommands = {
  ...navigate,
  ...act,
};

export type PageCommandName = keyof typeof pageCommands;
