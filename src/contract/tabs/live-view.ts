import { z } from 'zod';
import { defineCommand, internal, presets } from '../define.ts';
import { plainText } from '../fields.ts';

const traits = presets({ topic: 'tabs', step: 'engine', needsStore: false });

const tabId = z.int().positive();

/** As in CDP: Alt 1, Ctrl 2, Meta 4, Shift 8. */
const modifiers = z.int().min(0).max(15).default(0);

const point = { x: z.number(), y: z.number(), modifiers };

const gesture = z.discriminatedUnion('type', [
  z.object({
    type: z.enum(['mousedown', 'mouseup', 'mousemove']),
    ...point,
    button: z.enum(['none', 'left', 'middle', 'right']).default('none'),
    clicks: z.int().min(0).max(3).default(0),
  }),
  z.object({ type: z.literal('wheel'), ...point, dx: z.number(), dy: z.number() }),
  z.object({
    type: z.enum(['keydown', 'keyup']),
    key: z.string().max(40),
    code: z.string().max(40),
    key_code: z.int(),
    modifiers,
  }),
  z.object({ type: z.literal('text'), text: z.string().max(10_000) }),
]);
export type Gesture = z.output<typeof gesture>;

export const liveViewCommands = {
  'tab.show': defineCommand({
    summary: "Bring a round's tab to the front of its browser.",
    example: 'surf tab.show ID',
    positionals: ['id'],
    ...traits.idempotent,
    prefersJson: true,
    input: z.strictObject({ id: plainText('ID', "The round's id, or the tab's").meta({ refersTo: 'round' }) }),
    output: z.object({ tab_id: tabId }),
    text: ({ tab_id }) => `Tab ${tab_id} is in front.`,
  }),
  'tab.view': defineCommand({
    summary: 'Stream pictures of a parked or sign-in tab, until its round goes on or it closes.',
    ...traits.reads,
    ...internal,
    input: z.strictObject({ tab_id: tabId }),
    output: z.object({}),
    /** `width` and `height` are in the page's CSS pixels, as `tab.input` takes them. */
    update: z.object({ jpeg_base64: z.string(), width: z.number(), height: z.number(), url: z.string() }),
  }),
  'tab.input': defineCommand({
    summary: "Pass a person's mouse and keys, in order, to a tab that is being viewed.",
    ...traits.once,
    ...internal,
    input: z.strictObject({ tab_id: tabId, events: z.array(gesture).max(500) }),
    output: z.object({}),
  }),
};
