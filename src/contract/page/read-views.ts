import { z } from 'zod';

export const box = z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() });
export type Box = z.infer<typeof box>;

const place = { url: z.string(), title: z.string() };

export const reading = z.object({
  ...place,
  text: z.string(),
  total_lines: z.int(),
  /** The line at which to go on, if `text` was cut. */
  next_offset: z.int().nullable(),
  /** How many lines were left out for being outside the viewport. */
  offscreen: z.int(),
  /** Whether `text` is a list of changes. The first `--diff` of a page has nothing to compare with. */
  diff: z.boolean().optional(),
});
export type Reading = z.infer<typeof reading>;

export const match = z.object({ ref: z.string(), role: z.string(), context: z.string() });
export type Match = z.infer<typeof match>;

export interface LocateQuery {
  by: 'role' | 'text' | 'label';
  role?: string;
  text?: string | undefined;
  exact: boolean;
  all: boolean;
}

export const found = z.object({ ref: z.string(), role: z.string(), name: z.string() });
export type LocatedElement = z.infer<typeof found>;

export const styled = z.object({
  ref: z.string(),
  element: z.string(),
  /** In CSS pixels, from the corner of the frame's viewport. */
  rect: box,
  styles: z.record(z.string(), z.string()),
});
export type StyledElement = z.infer<typeof styled>;

export const scroll = z.object({ x: z.int(), y: z.int(), width: z.int(), height: z.int(), percent: z.int() });

export const pageState = z.object({
  ...place,
  ready_state: z.string(),
  loading: z.boolean(),
  modals: z.array(z.object({ ref: z.string(), title: z.string() })),
  focused: z.string().nullable(),
  viewport: z.object({ width: z.int(), height: z.int() }),
  scroll,
});
export type PageState = z.infer<typeof pageState>;

export const WALLS = ['login', 'challenge', 'not-found', 'error'] as const;

export const readiness = z.object({
  state: z.enum(['ready', 'empty', 'loading', ...WALLS]),
  evidence: z.array(z.string()),
  ...place,
});
export type Readiness = z.infer<typeof readiness>;
