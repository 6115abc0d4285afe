import { z } from 'zod';

/** The flags with which a caller checks an answer's sources. The engine does nothing with them. */
export const sourceCheckFields = {
  check_sources: z
    .boolean()
    .describe('Fetch each address that the answer cites, and report those that are dead or lack its words')
    .optional(),
  allow_private_sources: z
    .boolean()
    .describe('Let the addresses that the answer cites be private ones')
    .meta({ reaches: 'host' })
    .optional(),
};

const claim = z.object({
  text: z.string(),
  status: z.enum(['supported', 'unsupported', 'unchecked']),
  reason: z.string().nullable(),
  /** The numbers, quotations or words that the page lacks. */
  missing: z.array(z.string()),
  /** The page's closest passage. */
  passage: z.string().nullable(),
});

/** `live` is a page that answers, and is cited for no words. */
const status = z.enum(['dead', 'unsupported', 'unchecked', 'supported', 'live']);

const source = z.object({
  url: z.string(),
  status,
  /** Why it is dead, unsupported or unchecked. */
  reason: z.string().nullable(),
  /** Why it could not be read, in words. */
  message: z.string().nullable(),
  claims: z.array(claim),
});

export const sourceCheckView = z.object({ counts: z.record(status, z.int()), sources: z.array(source) });

/** What a caller adds to an answer's view. */
export const withSourceCheck = { source_check: sourceCheckView.optional() };

export type SourceCheckFlags = { [Flag in keyof typeof sourceCheckFields]?: boolean };
export type SourceCheck = z.infer<typeof sourceCheckView>;
export type CheckedSource = z.infer<typeof source>;
export type CheckedClaim = z.infer<typeof claim>;
