import { z } from 'zod';
import { parseOrigin } from '../base/origins.ts';
import type { Policy } from '../../machines/workflow/policy.ts';

const origin = z.string('expected an origin in quotes').refine(parseOrigin, {
  error: ({ input }) => `${JSON.stringify(input)} is not an origin, such as https://example.com or *.example.com`,
});
// Denying a path's whole origin is safe, but allowing it would allow more than was written.
const allowedOrigin = origin.refine((entry) => !parseOrigin(entry)?.hasPath, {
  error: ({ input }) => `${JSON.stringify(input)} has a path, and only a whole origin can be allowed`,
});
const listOf = (entry: z.ZodString) => z.array(entry, 'expected a list, in [ ]').max(10_000).default([]);
const yesOrNo = z.boolean('expected true or false');
const orExplicitOnly = z
  .literal([true, false, 'explicit-only'], 'expected true, false or "explicit-only"')
  .default('explicit-only');

/** A policy's file. Every key here is enforced. */
export const policyFileSchema = z.strictObject({
  version: z.literal(1, 'expected 1').default(1),
  allowedOrigins: listOf(allowedOrigin),
  deniedOrigins: listOf(origin),
  allowUploads: orExplicitOnly,
  allowEvaluate: yesOrNo.default(true),
  allowFileAccess: yesOrNo.optional(),
  allowClipboardRead: yesOrNo.default(false),
  allowClipboardWrite: orExplicitOnly,
});

/** A policy, with the path of its file. */
export const policySchema = policyFileSchema.extend({ source: z.string() }) satisfies z.ZodType<Policy>;
export type { Policy };
