import { z } from 'zod';

/** The passage of a round in which a search found its words. */
export const excerptView = z.object({
  from: z.enum(['prompt', 'answer']),
  /** Plain text, on one line. */
  text: z.string(),
  /** Where the words are in `text`, in order, as for `String.slice`. */
  marks: z.array(z.object({ start: z.int(), end: z.int() })),
});

export type Excerpt = z.infer<typeof excerptView>;
