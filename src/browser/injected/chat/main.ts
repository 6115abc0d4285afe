import { createChatApi } from './api.ts';
import { defineAliases } from './form-members.ts';
import { CHANGE_BINDING, CHAT_GLOBAL } from './types.ts';

defineAliases();

// Every lease injects this script again. The first instance is kept, because it holds the latch.
const world = globalThis as unknown as Record<string, unknown>;
if (window === top)
  world[CHAT_GLOBAL] ??= createChatApi(() => (world[CHANGE_BINDING] as ((_: string) => void) | undefined)?.(''));
