import { createAgent } from './agent.ts';
import { defineAliases } from './form-members.ts';
import { AGENT_GLOBAL, CHANGE_BINDING } from './types.ts';

defineAliases();

// Each lease injects this again. The first agent stays, with its latch.
const world = globalThis as unknown as Record<string, unknown>;
if (window === top)
  world[AGENT_GLOBAL] ??= createAgent(() => (world[CHANGE_BINDING] as ((_: string) => void) | undefined)?.(''));
