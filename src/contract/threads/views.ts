import { z } from 'zod';
import { states } from '../../../machines/round/state.ts';
import { roundView } from '../rounds/views.ts';
import { time } from '../views/job.ts';
import { excerptView } from '../views/excerpt.ts';

const threadSummary = z.object({
  id: z.string().describe('The id of its first round or panel'),
  title: z.string().describe('The start of its first prompt, on one line'),
  label: z.string().nullable().describe('That of its latest round, or else of its first'),
  providers: z.array(z.string()).describe('Its sites, in the order in which they were first asked'),
  turn_count: z.int().describe('How many prompts it has. One that went to a panel counts once'),
  state: z.enum(states).describe('Where its latest turn stands'),
  last_id: z.string().describe('The round or panel of its latest turn, which is the one to follow'),
  conversation_url: z.string().nullable().describe("The address of its latest turn's conversation"),
  created_at: time.describe('When its first prompt was queued'),
  updated_at: time.describe('When its latest turn last changed'),
});

export const listedThread = threadSummary.extend({
  /** With a search: the round that matches best. */
  match: z.object({ round_id: z.string(), excerpt: excerptView }).optional(),
});

/** One prompt, with its answer or, from a panel, with each site's and then the judge's. */
const turnView = z.object({
  /** That of its round or panel. */
  id: z.string(),
  prompt: z.string(),
  /** An answer that was continued is given by its last part, which has the whole text. */
  answers: z.array(roundView.extend({ is_judge: z.literal(true).optional() })),
});

export const threadView = threadSummary.extend({ turns: z.array(turnView) });

export type ThreadSummary = z.infer<typeof threadSummary>;
export type ListedThread = z.infer<typeof listedThread>;
export type TurnView = z.infer<typeof turnView>;
export type ThreadView = z.infer<typeof threadView>;
