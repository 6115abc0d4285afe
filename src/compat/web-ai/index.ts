import type { Spelling } from '../spelling.ts';
import { poll, sessions, status, stop, watch } from './poll.ts';
import { contextDryRun, contextRender, render } from './render.ts';
import { query, send } from './send.ts';

export const webAi: Spelling[] = [
  render,
  status,
  send,
  poll,
  watch,
  query,
  stop,
  sessions,
  contextDryRun,
  contextRender,
];
