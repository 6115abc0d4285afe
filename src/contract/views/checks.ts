import { z } from 'zod';
import { table } from '../text.ts';

/** One finding of `doctor` or `verify`. */
export const checkView = z.object({
  name: z.string(),
  ok: z.boolean(),
  detail: z.string(),
  fix: z.string().optional(),
});
export type Check = z.infer<typeof checkView>;

export const checksText = (all: Check[]): string =>
  table(
    all.flatMap(({ ok, name, detail, fix }) => [[ok ? 'ok' : 'FAIL', name, detail], ...(fix ? [['', '', fix]] : [])]),
  );
