import { createChatApi } from './api.ts';
import { defineAliases } from './form-members.ts';
import { CHANGE_BINDING, CHAT_GLOBAL, type LatchState } from './types.ts';

/** The time of the build, which puts it here. */
declare const SURF_BUILT_AT: number;

/** What the scripts of all releases have in common. A page outlives an upgrade of surf, so this may not change. */
interface AnyChatScript {
  builtAt?: number;
  revokeAndLook(): { latch: LatchState | null };
  release(): void;
}

/** Revokes a script's latch, and returns it. Null, as after a reload, if that script cannot read the page. */
function latchOf(script: AnyChatScript | undefined): LatchState | null {
  try {
    return script?.revokeAndLook().latch ?? null;
  } catch {
    return null;
  }
}

defineAliases();

// Every lease injects this script again. The first instance is kept, because it holds the latch. One of another build
// hands its latch over.
const world = globalThis as unknown as Record<string, unknown>;
const earlier = world[CHAT_GLOBAL] as AnyChatScript | undefined;
if (window === top && earlier?.builtAt !== SURF_BUILT_AT) {
  const notify = () => (world[CHANGE_BINDING] as ((_: string) => void) | undefined)?.('');
  world[CHAT_GLOBAL] = { ...createChatApi(notify, latchOf(earlier)), builtAt: SURF_BUILT_AT };
  earlier?.release();
}
