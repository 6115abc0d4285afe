import { act } from './act.ts';
import { entry } from './entry.ts';
import { frames } from './frames.ts';
import { look } from './look.ts';
import { navigate } from './navigate.ts';
import { perceiving } from './perception.ts';
import { pictures } from './pictures.ts';
import { waits } from './waits.ts';

/** The commands that run on a page, in the worker. */
export const pageCommands = {
  ...look,
  ...pictures,
  ...perceiving,
  ...navigate,
  ...act,
  ...entry,
  ...waits,
  ...frames,
};

export type PageCommandName = keyof typeof pageCommands;
