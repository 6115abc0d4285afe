import { dirname, isAbsolute, join } from 'node:path';
import { z } from 'zod';
import { oracleOf } from './site-names.ts';

export const FORMAT = 'webgpt';

const file = z.string().refine(isAbsolute);
const maybe = <Value extends z.ZodType>(value: Value) => value.nullable().default(null);

/** What the files say that the round's record does not. It is stored with the round, so no field may become required. */
export const optionsSchema = z.object({
  provider: z.string().default('chatgpt'),
  output: file,
  raw: file,
  meta: file,
  /** Null where only the three above are written, as by an extraction. */
  receipt: maybe(file),
  submitted: maybe(file),
  /** Whether an earlier round's answer at these paths is removed. An extraction never removes one. */
  replaces: z.boolean().default(false),
  input: maybe(z.string()),
  tabId: maybe(z.int()),
  url: maybe(z.string()),
  expectUrl: maybe(z.string()),
  expectTitle: maybe(z.string()),
  project: maybe(z.string()),
  /** Set for a round in Cursor's browser. */
  cursor: maybe(z.object({ viewId: z.string().nullable() })),
  stablePolls: z.int().default(3),
  timeoutSeconds: maybe(z.number()),
  notificationAssisted: z.boolean().default(false),
  localPaths: z.array(z.string()).default([]),
  requiredFiles: z.array(z.string()).default([]),
  wantedFiles: z.array(z.string()).default([]),
  /** Null until the command has looked for its `wantedFiles`. */
  downloads: maybe(
    z.array(z.object({ pattern: z.string(), round_id: z.string(), path: file, bytes: z.int(), sha256: z.string() })),
  ),
  verification: maybe(
    z.object({
      command: z.string(),
      ran: z.boolean(),
      reason: z.string().optional(),
      passed: z.boolean().optional(),
      exit_code: z.int().nullish(),
      log: file.optional(),
    }),
  ),
  /** Why the command stopped without an outcome of the round's own, or without a round. */
  halt: maybe(z.object({ code: z.string(), message: z.string(), hint: z.string() })),
});

export type Options = z.output<typeof optionsSchema>;
export type GivenOptions = z.input<typeof optionsSchema>;

export function sidecarsOf({ meta, provider = 'chatgpt' }: Pick<GivenOptions, 'meta' | 'provider'>) {
  const beside = (name: string): string => join(dirname(meta), `${oracleOf(provider)}_${name}`);
  return {
    inflight: beside('inflight.json'),
    heartbeat: beside('heartbeat.json'),
    events: beside('heartbeat.events.jsonl'),
  };
}

interface OutputFlags {
  output: string;
  raw_output?: string;
  meta_output?: string;
  receipt_output?: string;
  submitted_output?: string;
}

/** The paths of a round's files. One that is not named is the clean answer's path with a suffix. */
export function pathsFor({ output, raw_output, meta_output, receipt_output, submitted_output }: OutputFlags) {
  return {
    output,
    raw: raw_output ?? `${output}.raw.md`,
    meta: meta_output ?? `${output}.meta.json`,
    receipt: receipt_output ?? `${output}.receipt.json`,
    submitted: submitted_output ?? `${output}.submitted.md`,
  };
}
