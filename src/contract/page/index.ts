import { act } from './act.ts';
import { look } from './look.ts';
import { navigate } from './navigate.ts';
import { perceiving } from './perception.ts';
import { pictures } from './pictures.ts';

/** The commands that run on a page, in the worker. */
export const pageCommands = {
  ...look,
  ...pictures,
  ...perceiving,
  ...navigate,
  ...act,
};

export type PageCommandName = keyof typeof pageCommands;
