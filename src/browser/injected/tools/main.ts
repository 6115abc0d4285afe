import { kit } from './index.ts';
import { elementOf, numbering } from './refs.ts';
import { Refusal } from './refusal.ts';

/** Declared around this bundle by whoever injects it. */
declare const SURF_KIT: symbol;

export interface KitReply {
  value?: unknown;
  refusal?: Pick<Refusal, 'code' | 'message'>;
  nextRef: number;
}

/** As text, which Playwright passes on far sooner than it walks an object. */
async function call(name: keyof typeof kit, args: unknown[], nextRef: number): Promise<string> {
  numbering.next = Math.max(numbering.next, nextRef);
  const reply = (outcome: Omit<KitReply, 'nextRef'>): string => JSON.stringify({ ...outcome, nextRef: numbering.next });
  try {
    return reply({ value: await (kit[name] as (...given: unknown[]) => unknown)(...args) });
  } catch (error) {
    if (error instanceof Refusal) return reply({ refusal: { code: error.code, message: error.message } });
    throw error;
  }
}

// The first copy stays, with its refs.
if (!(SURF_KIT in globalThis)) Object.defineProperty(globalThis, SURF_KIT, { value: { call, elementOf } });
