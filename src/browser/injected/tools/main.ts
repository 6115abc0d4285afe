import * as exported from './api.ts';
import { PageToolError } from './error.ts';
import { elementOf, refCounter } from './refs.ts';

/** The key of this script's global. The code that injects the bundle declares it. */
declare const SURF_TOOLS_KEY: symbol;

const tools = { ...exported };
export type ToolsApi = typeof tools;

export interface ToolReply {
  value?: unknown;
  failure?: Pick<PageToolError, 'code' | 'message'>;
  nextRef: number;
}

/** Calls a tool, and returns a JSON string, which Playwright transfers much faster than an object. */
async function call(name: keyof ToolsApi, args: unknown[], nextRef: number): Promise<string> {
  refCounter.next = Math.max(refCounter.next, nextRef);
  const reply = (outcome: Omit<ToolReply, 'nextRef'>): string =>
    JSON.stringify({ ...outcome, nextRef: refCounter.next });
  try {
    return reply({ value: await (tools[name] as (...given: unknown[]) => unknown)(...args) });
  } catch (error) {
    if (error instanceof PageToolError) return reply({ failure: { code: error.code, message: error.message } });
    throw error;
  }
}

// The first instance is kept, because it holds the refs.
if (!(SURF_TOOLS_KEY in globalThis)) Object.defineProperty(globalThis, SURF_TOOLS_KEY, { value: { call, elementOf } });
