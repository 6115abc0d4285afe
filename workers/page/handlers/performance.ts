import { perTab, type CommandTab } from '../../../src/browser/sessions/command-tab.ts';
import { redactorFor } from '../../../src/browser/sessions/inspect/redactor.ts';
import { messageOf, SurfError } from '../../../src/base/errors.ts';
import { MAX_TRACE_BYTES } from '../../../src/contract/page/inspect-limits.ts';
import type { performanceCommands } from '../../../src/contract/page/performance.ts';
import { writePrivately } from '../../../src/base/files.ts';
import type { PageHandlers } from '../page-call.ts';

type Counters = Record<string, number>;
type TraceEvent = { name?: string; dur?: number };

const TIMELINE = 'devtools.timeline,disabled-by-default-devtools.timeline,v8.execute,blink.user_timing,loading';
const LONG_TASK_MICROSECONDS = 50_000;

const traceOf = perTab((): { before?: Counters } => ({}));

async function countersOf(tab: CommandTab): Promise<Counters> {
  await tab.send('Performance.enable');
  const { metrics } = await tab.send('Performance.getMetrics');
  return Object.fromEntries(metrics.map(({ name, value }) => [name, value]));
}

async function endTrace(tab: CommandTab): Promise<{ events: TraceEvent[]; complete: boolean }> {
  const chunks: TraceEvent[][] = [];
  const ended = new Promise<boolean>((resolve) => {
    const stopListening = tab.listen(({ method, params }) => {
      if (method === 'Tracing.dataCollected') chunks.push(params.value);
      if (method !== 'Tracing.tracingComplete') return;
      stopListening();
      resolve(!params.dataLossOccurred);
    });
  });
  await tab.send('Tracing.end');
  const complete = await ended;
  return { events: chunks.flat(), complete };
}

export const performanceHandlers: PageHandlers<typeof performanceCommands> = {
  async 'perf.metrics'(_, { tab, page }) {
    const [counters, times] = await Promise.all([countersOf(tab), tab.script(page.mainFrame(), 'loadTimes')]);
    const { Nodes: nodes = null, JSEventListeners: listeners = null, Frames: frames = null } = counters;
    return { metrics: { ...times, nodes, listeners, frames, heap_bytes: counters.JSHeapUsedSize ?? null } };
  },

  async 'perf.start'({ categories = TIMELINE }, { tab }) {
    const traceConfig = {
      includedCategories: categories.split(','),
      excludedCategories: ['*'],
      recordMode: 'recordUntilFull' as const,
      traceBufferSizeInKb: MAX_TRACE_BYTES / 1024,
    };
    const before = await countersOf(tab);
    await tab.send('Tracing.start', { traceConfig }).catch((error: unknown) => {
      if (!/already/i.test(messageOf(error))) throw error;
      throw new SurfError('trace_running', 'The browser is already taking a trace.');
    });
    traceOf(tab).before = before;
    return {};
  },

  async 'perf.stop'(input, { tab, tabId }) {
    const { before } = traceOf(tab);
    if (!before) throw new SurfError('no_trace', `Tab ${tabId} is not being traced.`);
    // The file is tested first, since the trace can be collected only once.
    if (input.output) await writePrivately(input.output, '');
    const after = await countersOf(tab);
    traceOf(tab).before = undefined;
    const { events, complete } = await endTrace(tab);
    if (input.output) {
      const redactor = await redactorFor(tab, input);
      const redactValue = (key: string, value: unknown): unknown =>
        typeof value === 'string' && key !== 'ph' && key !== 'cat' ? redactor.text(value) : value;
      await writePrivately(input.output, JSON.stringify({ traceEvents: events }, redactValue));
    }
    // A navigation starts the counters again.
    const spent = (name: string): number =>
      Math.round(1000 * (after[name]! - (after[name]! < before[name]! ? 0 : before[name]!)));
    const metrics = {
      duration_ms: spent('Timestamp'),
      task_ms: spent('TaskDuration'),
      script_ms: spent('ScriptDuration'),
      style_ms: spent('RecalcStyleDuration'),
      layout_ms: spent('LayoutDuration'),
      long_tasks: events.filter(({ name, dur = 0 }) => name === 'RunTask' && dur > LONG_TASK_MICROSECONDS).length,
      events: events.length,
    };
    return { metrics, complete, path: input.output ?? null };
  },

  async 'animate-audit'({ selector, duration, fps, max_bytes, output }, { tab, frame }) {
    const { matched, samples } = await tab.script(frame, 'sampleAnimation', { selector }, duration, fps);
    if (matched === 0) throw new SurfError('element_not_found', `Nothing matched ${selector} in ${duration} ms.`);
    if (output) await writePrivately(output, JSON.stringify({ selector, matched, samples }));
    let bytes = 0;
    const shown = samples.filter((sample) => (bytes += JSON.stringify(sample).length) <= max_bytes);
    const cut = `${samples.length - shown.length} later samples are left out. For all of them: --output FILE`;
    return { selector, matched, samples: shown, ...(shown.length < samples.length && { cut }) };
  },

  async 'perf-audit'({ duration, output }, { tab, frame }) {
    const audit = await tab.script(frame, 'auditSpeed', duration);
    if (output) await writePrivately(output, JSON.stringify(audit));
    return audit;
  },
};
