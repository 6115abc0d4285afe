import { z } from 'zod';

/** An open tab. The names of its fields are those that scripts for other tools read. */
export const tabView = z.object({
  id: z.int(),
  title: z.string(),
  url: z.string(),
  /** Whether it is its window's front tab. Null where a debugging port cannot tell it from an identical one. */
  active: z.boolean().nullable(),
  windowId: z.int(),
  targetId: z.string(),
  profile: z.string(),
  /** The round that has it now. */
  round: z.string().nullable(),
});
export type TabView = z.infer<typeof tabView>;
export const tabBrief = z.object({ tab_id: z.int(), url: z.string(), title: z.string() });
export type TabBrief = z.infer<typeof tabBrief>;

export const bindingView = z.object({
  name: z.string(),
  tab_id: z.int(),
  status: z.enum(['live', 'tab_gone']),
  url: z.string(),
  title: z.string(),
  profile: z.string(),
  /** The command that is running on its tab, then those that wait. */
  queue: z.array(z.string()),
  /** The round that has its tab. */
  round: z.string().nullable(),
});
export type BindingView = z.infer<typeof bindingView>;

export const tabSeparated = (lines: (string | number)[][], none: string): string =>
  lines.map((cells) => cells.map((cell) => String(cell).replaceAll(/\s+/g, ' ')).join('\t')).join('\n') || none;

export const bindingCells = ({ name, tab_id, status, url, queue, round }: BindingView) => [
  name,
  tab_id,
  round ? `round ${round}` : queue.length > 0 ? `running ${queue[0]}, ${queue.length - 1} waiting` : status,
  url,
];

export const oneBinding = { output: bindingView, text: (view: BindingView) => tabSeparated([bindingCells(view)], '') };
