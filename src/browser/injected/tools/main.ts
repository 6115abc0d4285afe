import * as exported from './api.ts';
import { NeedsPlaywright, PageToolError } from './error.ts';
import type { SelectorQuery } from './find.ts';
import { elementOf, refCounter } from './refs.ts';

/** The key of this script's global. The code that injects the bundle declares it. */
declare const SURF_TOOLS_KEY: symbol;

const tools = { ...exported };
export type ToolsApi = typeof tools;

export interface ToolReply {
  value?: unknown;
  failure?: Pick<PageToolError, 'code' | 'message'>;
  /** The call did nothing, and must be repeated with Playwright's matches for this selector. */
  unmatched?: string;
  nextRef: number;
}

/** Calls a tool, and returns a JSON string, which Playwright transfers much faster than an object. */
async function call(name: keyof ToolsApi, args: unknown[], nextRef: number, matched?: SelectorQuery): Promise<string> {
  for (const arg of args as (Partial<SelectorQuery> | null)[])
    if (matched && arg?.selector === matched.selector) arg.matches = matched.matches;
  refCounter.next = Math.max(refCounter.next, nextRef);
  const reply = (outcome: Omit<ToolReply, 'nextRef'>): string =>
    JSON.stringify({ ...outcome, nextRef: refCounter.next });
  try {
    return reply({ value: await (tools[name] as (...given: unknown[]) => unknown)(...args) });
  } catch (error) {
    if (error instanceof PageToolError) return reply({ failure: { code: error.code, message: error.message } });
    if (error instanceof NeedsPlaywright && !matched) return reply({ unmatched: error.selector });
    throw error;
  }
}

export type ToolsGlobal = { call: typeof call };

// The first instance is kept, because it holds the refs.
if (!(SURF_TOOLS_KEY in globalThis)) Object.defineProperty(globalThis, SURF_TOOLS_KEY, { value: { call, elementOf } });
