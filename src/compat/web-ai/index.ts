import type { Spelling } from '../spelling.ts';
import { code, codeExtract } from './code.ts';
import { poll, sessions, status, stop, watch } from './poll.ts';
import { projectSources } from './project-sources.ts';
import { contextDryRun, contextRender, render } from './render.ts';
import { query, send } from './send.ts';
import { work } from './work.ts';

export const webAi: Spelling[] = [
  render,
  status,
  send,
  poll,
  watch,
  query,
  stop,
  sessions,
  code,
  codeExtract,
  projectSources,
  work,
  contextDryRun,
  contextRender,
];
