import { z } from 'zod';
import type { Declaration } from '../define.ts';
import { ms } from '../fields.ts';
import { withTarget, type WithTarget } from '../tabs/fields.ts';
import { onPage, type NoFields, type PageDeclaration, type PageOptions } from './define.ts';
import { downloadView } from './downloads.ts';

export const dialogView = z.object({ type: z.string(), message: z.string(), default_value: z.string() });
export type DialogView = z.infer<typeof dialogView>;

export const dialogText = ({ type, message }: DialogView): string =>
  `A dialog is open (${type}): ${JSON.stringify(message)}. Answer it with dialog.accept or dialog.dismiss.`;

export const actionFields = {
  diff: z.boolean().default(true).describe('Do not wait for what the action changes, or report it'),
  settle: ms('Wait up to this long for the page to be quiet for 100 ms').max(30_000).optional(),
};
export type ActionInput = z.output<z.ZodObject<typeof actionFields>>;

const failedRequest = z.object({
  method: z.string(),
  /** Without its query. */
  url: z.string(),
  status: z.int().nullable(),
  /** The browser's reason, if no whole answer came. */
  error: z.string().nullable(),
});
export type FailedRequest = z.infer<typeof failedRequest>;

export const failedRequestText = ({ method, url, status, error }: FailedRequest): string =>
  `${method} ${url} ${error ? `failed (${error})` : `was answered with status ${status}`}`;

export const actionReport = z.object({
  did: z.string(),
  /** Null with `--no-diff`. `uncertain`: it was done, and nothing was seen to come of it. */
  verdict: z.enum(['succeeded', 'uncertain', 'needs_human', 'blocked', 'failed']).nullable(),
  reason: z.string().nullable(),
  /** Lines that start with `+`, `-` or `~`. */
  changes: z.array(z.string()),
  more_changes: z.int(),
  /** These two are present only if there are any. `changes` or `reason` also has each, in words. */
  failed_requests: z.array(failedRequest).optional(),
  downloads: z.array(downloadView).optional(),
  url: z.string(),
  dialog: dialogView.nullable(),
  tab_id: z.int(),
});
export type ActionReport = z.infer<typeof actionReport>;

export function reportText({ did, verdict, reason, changes, more_changes, dialog }: ActionReport): string {
  return [
    `${verdict ? `${verdict}: ` : ''}${did}${reason ? ` ${reason}` : ''}`,
    ...changes,
    ...(more_changes > 0 ? [`… ${more_changes} more. See the page with: surf read`] : []),
    ...(dialog ? [dialogText(dialog)] : []),
  ].join('\n');
}

/** Declares a page command that acts, and then reports what changed. Unless it says otherwise, it is never repeated. */
export function defineAction<Fields extends z.ZodRawShape = NoFields>({
  fields = {} as Fields,
  ...command
}: Pick<Declaration, 'aliases' | 'summary' | 'example' | 'positionals'> &
  Partial<Pick<Declaration, 'topic' | 'effect' | 'reaches'>> & { repeat?: 'asStep' } & Partial<
    PageOptions<z.output<z.ZodObject<NoInfer<Fields>>>>
  > & { fields?: Fields }): PageDeclaration<WithTarget<Fields & typeof actionFields>, ActionReport, never> {
  const input = withTarget({ ...fields, ...actionFields });
  return {
    ...onPage,
    topic: 'act',
    effect: 'changes',
    repeat: 'never',
    ...command,
    input,
    output: actionReport,
    text: reportText,
  } as never;
}
