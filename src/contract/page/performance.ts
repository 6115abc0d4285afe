import { z } from 'zod';
import { ms, outputPath, plainText, text, wholeNumber } from '../fields.ts';
import { asJson } from '../text.ts';
import { definePageCommand, inspectTraits } from './define.ts';
import { capFields } from './fields.ts';
import { MAX_WATCH_MS } from './inspect-limits.ts';
import { figuresText } from './logs-text.ts';
import { box } from './read-views.ts';

const figures = z.record(z.string(), z.number().nullable());

const animationSample = z.object({
  t: z.number(),
  count: z.number(),
  elements: z.array(
    z.object({
      index: z.number(),
      rect: box,
      opacity: z.string(),
      transform: z.string(),
      visibility: z.string(),
      display: z.string(),
      color: z.string(),
      background: z.string(),
    }),
  ),
});

const timed = z.object({ t: z.number(), ms: z.number() });
const audit = z.object({
  duration_ms: z.number(),
  fps: z.number(),
  slow_frames: z.number().describe('Those that took over 50 ms'),
  longest_frame_ms: z.number(),
  layout_shift: z.number(),
  blocking_ms: z.number(),
  shifts: z.array(z.object({ t: z.number(), value: z.number(), moved: z.array(z.string()) })),
  long_tasks: z.array(timed),
  slow_events: z.array(timed.extend({ name: z.string() })),
});

export type AnimationSample = z.output<typeof animationSample>;
export type Audit = z.output<typeof audit>;

const duration = (initial: number) => ms('How long to watch').min(1).max(MAX_WATCH_MS).default(initial);
const watching = { ...inspectTraits.reads, lasts: (input: { duration: number }) => input.duration } as const;

export const performanceCommands = {
  'perf.metrics': definePageCommand({
    summary: "Show a page's load times, size and memory.",
    example: 'surf perf.metrics',
    printsContent: true,
    ...inspectTraits.reads,
    ignoresFrame: true,
    output: z.object({ metrics: figures }),
    text: ({ metrics }) => figuresText(metrics),
  }),
  'perf.start': definePageCommand({
    summary: 'Start a performance trace. A browser takes one at a time.',
    example: 'surf perf.start',
    ...inspectTraits.once,
    ignoresFrame: true,
    fields: { categories: text('LIST', "Chrome's trace categories; else those of DevTools' timeline").optional() },
    output: z.object({}),
    text: () => 'Tracing. End it with: surf perf.stop',
  }),
  'perf.stop': definePageCommand({
    summary: 'End the trace, and say where the time went.',
    example: 'surf perf.stop --output trace.json',
    ...inspectTraits.once,
    ignoresFrame: true,
    fields: { output: outputPath('Write the trace here, for DevTools or Perfetto').optional() },
    output: z.object({ metrics: figures, complete: z.boolean(), path: z.string().nullable() }),
    text: ({ metrics, complete, path: file }) =>
      figuresText(metrics) +
      (complete ? '' : '\nThe trace filled up before its end.') +
      (file ? `\nWrote ${file}` : ''),
  }),
  'animate-audit': definePageCommand({
    summary: 'Sample the place and look of elements over time, as JSON.',
    example: 'surf animate-audit --selector ".thing" --duration 2000 --fps 10',
    ...watching,
    fields: {
      selector: plainText('CSS', 'The elements; the first 20 are sampled'),
      duration: duration(2000),
      fps: wholeNumber('N', 'Samples a second').min(1).max(60).default(10),
      max_bytes: capFields.max_bytes,
      output: outputPath('Write every sample here').optional(),
    },
    output: z.object({
      selector: z.string(),
      matched: z.number(),
      samples: z.array(animationSample),
      cut: z.string().optional(),
    }),
    text: asJson,
  }),
  'perf-audit': definePageCommand({
    summary: 'Watch a page for slow frames, long tasks and layout shifts, as JSON.',
    example: 'surf perf-audit --duration 3000',
    ...watching,
    fields: { duration: duration(3000), output: outputPath('Also write it here').optional() },
    output: audit,
    text: asJson,
  }),
};
