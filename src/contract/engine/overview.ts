import { z } from 'zod';
import { defineCommand, internal, presets } from '../define.ts';
import { noInput } from '../fields.ts';
import { roundView } from '../rounds/views.ts';
import { accountView, machineView, profileView, signInView } from '../views/engine.ts';
import { runView } from '../workflows/views.ts';

const traits = presets({ topic: 'engine', step: 'engine', needsStore: false, reaches: 'rounds' });

const managedTabView = z.object({
  tab_id: z.int().positive(),
  profile: z.string(),
  /** Only a tab of the machine that answered can be shown or viewed. */
  local: z.boolean(),
  /** Null for a tab that `login` opened. */
  round: roundView.nullable(),
  /** For a tab that `login` opened, its site. */
  sign_in_to: z.string().optional(),
  /** Parked, or open for signing in: `tab.view` and `tab.input` take it. */
  takes_input: z.boolean(),
  epoch: z.int(),
  /** The worker process that has the tab's job now. */
  holder_pid: z.int().nullable(),
  /** Jobs that wait on the tab's queue. */
  queued: z.int(),
});

export const overviewCommands = {
  overview: defineCommand({
    summary: 'What is running, what is stuck, and how the last day went.',
    ...traits.reads,
    ...internal,
    input: noInput,
    output: z.object({
      /** Redis's clock, for countdowns. */
      now: z.iso.datetime(),
      counts: z.record(z.string(), z.int()),
      /** The newest 50. */
      needs_human: z.array(roundView),
      runs_needing_human: z.array(runView),
      providers: z.array(z.string()),
      default_provider: z.string(),
      sites: z.array(
        z.object({
          name: z.string(),
          title: z.string(),
          url: z.string(),
          abilities: z.array(z.string()),
          efforts: z.array(z.string()),
        }),
      ),
      /** By account. One that is missing has never been seen. */
      sign_ins: z.record(z.string(), signInView),
      accounts: z.array(accountView),
      tabs: z.array(managedTabView),
      profiles: z.array(profileView),
      /** Where a round that names no profile runs, if that is settled. */
      default_profile: z.string().optional(),
      machines: z.array(machineView),
      /** The last 24 hours, oldest first, by when each round ended. */
      hours: z.array(z.object({ from: z.iso.datetime(), captured: z.int(), failed: z.int(), cancelled: z.int() })),
      /** The latest 40 answers, oldest first: from acceptance to capture. */
      durations: z.array(z.object({ id: z.string(), ended_at: z.iso.datetime(), ms: z.number() })),
      /** Stored rounds that have this code now. */
      codes: z.record(z.string(), z.int()),
    }),
  }),
};
