import { act } from './act.ts';
import { cookies } from './cookies.ts';
import { emulate } from './emulate.ts';
import { entry } from './input.ts';
import { evidence } from './evidence.ts';
import { frames } from './frames.ts';
import { look } from './read.ts';
import { marks } from './marks.ts';
import { navigate } from './navigate.ts';
import { perceiving } from './perception.ts';
import { pictures } from './screenshots.ts';
import { records } from './logs.ts';
import { speed } from './performance.ts';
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
  ...records,
  ...cookies,
  ...emulate,
  ...speed,
  ...marks,
  ...evidence,
};

export type PageCommandName = keyof typeof pageCommands;
