import { z } from 'zod';
import { defineCommand, internal, presets } from '../define.ts';

const traits = presets({ topic: 'tabs', needsStore: false });

/** Where cursor-browser-bridge listens: at a port, or at the one in a file, which it rewrites each time it starts. */
export const bridgeAddress = z.union([
  z.strictObject({ port: z.int().min(1).max(65_535) }),
  z.strictObject({ file: z.string() }),
]);
export type BridgeAddress = z.infer<typeof bridgeAddress>;

const cursorTab = z.object({ viewId: z.string(), title: z.string(), url: z.string() });
export type CursorTab = z.infer<typeof cursorTab>;

export const cursorCommands = {
  'cursor.tabs': defineCommand({
    summary: "List the tabs of Cursor's browser.",
    ...traits.reads,
    ...internal,
    input: z.strictObject({ bridge: bridgeAddress }),
    output: z.array(cursorTab),
  }),
  'cursor.connect': defineCommand({
    summary: "Make Cursor's browser a profile, and give the tab id that rounds use for one of its views.",
    ...traits.idempotent,
    ...internal,
    needsStore: true,
    input: z.strictObject({ bridge: bridgeAddress, view_id: z.string().optional() }),
    output: z.object({ profile: z.string(), tab_id: z.int().optional() }),
  }),
};
