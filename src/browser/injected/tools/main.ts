import { PageToolError } from './error.ts';
import * as exported from './index.ts';
import { elementOf, refCounter } from './refs.ts';

/** The key of this script's global. The code that injects the bundle declares it. */
declare const SURF_KIT: symbol;

const tools = { ...exported };
export type Kit = typeof tools;

export interface KitReply {
  value?: unknown;
  refusal?: Pick<PageToolError, 'code' | 'message'>;
  nextRef: number;
}

/** Calls a tool, and returns a JSON string, which Playwright transfers much faster than an object. */
async function call(name: keyof Kit, args: unknown[], nextRef: number): Promise<string> {
  refCounter.next = Math.max(refCounter.next, nextRef);
  const reply = (outcome: Omit<KitReply, 'nextRef'>): string =>
    JSON.stringify({ ...outcome, nextRef: refCounter.next });
  try {
    return reply({ value: await (tools[name] as (...given: unknown[]) => unknown)(...args) });
  } catch (error) {
    if (error instanceof PageToolError) return reply({ refusal: { code: error.code, message: error.message } });
    throw error;
  }
}

// The first instance is kept, because it holds the refs.
if (!(SURF_KIT in globalThis)) Object.defineProperty(globalThis, SURF_KIT, { value: { call, elementOf } });
