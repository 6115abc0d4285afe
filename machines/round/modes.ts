import { z } from 'zod';
import { storedFileSchema } from './stored-files.ts';

export const tools = ['search', 'research', 'github', 'image'] as const;
export type Tool = (typeof tools)[number];

/** Where the submitting machine puts what the answer made. */
const savesSchema = z.object({
  image: z.string().optional(),
  /** Where to save the first file that matches. */
  file: z.string().optional(),
  folder: z.string().optional(),
  /** Only files that match one of these are saved. */
  matching: z.array(z.string()).optional(),
});

const auditSchema = z.object({ ratio: z.number(), scope: z.string().optional(), date: z.string().optional() });

export const valueKinds = ['json', 'code'] as const;

/** Where an answer's text has its value. `indent` is how much to take off the start of each line. */
export const excerptSchema = z.object({ kind: z.enum(valueKinds), start: z.int(), end: z.int(), indent: z.int() });

/** How a round differs from a plain one. */
export const modesSchema = z
  .object({
    tools: z.array(z.enum(tools)),
    work: z.literal(true),
    /** The position of Work's power slider, from 1. */
    power: z.int(),
    temporary: z.literal(true),
    archive: z.literal(true),
    /** How many more rounds may go on with this answer if it is cut off. */
    continuations: z.int(),
    /** The round is a continuation: its answer is its parent's cut-off text followed by the rest. */
    continues: z.literal(true),
    /** The JSON Schema that the answer's value must match, as JSON text. */
    schema: z.string(),
    /** What is taken from an answer that has no schema. */
    extract: z.enum(valueKinds),
    /** One more round may ask for the answer again if it does not match the schema. */
    mayRepair: z.literal(true),
    /** The round is that repair, and its answer takes the place of its parent's. */
    repairs: z.literal(true),
    /** The round is not sent if its conversation shows any message after its parent's. */
    followsDirectly: z.literal(true),
    /** The id of the first of the rounds that were asked together with this one. */
    firstId: z.string(),
    audit: auditSchema,
    needsImage: z.literal(true),
    /** Patterns, each of which some file must match. */
    needsFiles: z.array(z.string()),
    /** Each zip must have a plan file at its root. */
    needsPlan: z.literal(true),
    saves: savesSchema,
    /** The round sends no message: it fetches a conversation's files, or adds its attachments to a project's sources. */
    errand: z.enum(['download', 'sources']),
  })
  .partial();

export const artifactSchema = storedFileSchema.extend({
  kind: z.enum(['image', 'file', 'report']),
  /** The media type, detected from the bytes. Null for text, and for whatever has no signature. */
  type: z.string().nullable(),
  /** The text of its link in the answer. */
  label: z.string().optional(),
});

export type Modes = z.infer<typeof modesSchema>;
export type Saves = z.infer<typeof savesSchema>;
export type Excerpt = z.infer<typeof excerptSchema>;
export type Audit = z.infer<typeof auditSchema>;
export type Artifact = z.infer<typeof artifactSchema>;

/** Whether a pattern is part of a file's name or link text or, with `*`, matches its whole name. Ignores case. */
export function matches(pattern: string, { name, label = '' }: { name: string; label?: string }): boolean {
  const [first, ...parts] = pattern.toLowerCase().split('*') as [string, ...string[]];
  const text = name.toLowerCase();
  const last = parts.pop();
  if (last === undefined) return text.includes(first) || label.toLowerCase().includes(first);
  let from = first.length;
  for (const part of parts) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && from <= text.length - last.length;
}
