import { createAgent } from './agent.ts';
import { defineAliases } from './form-members.ts';
import { AGENT_GLOBAL, CHANGE_BINDING } from './types.ts';

defineAliases();

// Every lease injects this script again. The first instance is kept, because it holds the latch.
const world = globalThis as unknown as Record<string, unknown>;
if (window === top)
  world[AGENT_GLOBAL] ??= createAgent(() => (world[CHANGE_BINDING] as ((_: string) => void) | undefined)?.(''));
