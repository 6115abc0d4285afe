import { z } from 'zod';

/** A line about a fetch or a search that is under way. A count of pages is outdated by the next one. */
export const progressNote = z.object({ note: z.string(), isCount: z.boolean().optional() });
export type ProgressNote = z.infer<typeof progressNote>;
