import type { AnimationSample, Audit } from '../../../contract/page/performance.ts';
import { sleep } from '../dom/sleep.ts';
import { describeWithClass, findAll, type Query } from './find.ts';

const MAX_ANIMATED = 20;
const MAX_ENTRIES = 50;
const SLOW_MS = 50;

const tenths = (value: number): number => Math.round(value * 10) / 10;

function appearanceOf(element: Element, index: number): AnimationSample['elements'][number] {
  const { x, y, width, height } = element.getBoundingClientRect();
  const { opacity, transform, visibility, display, color, backgroundColor } = getComputedStyle(element);
  const rect = { x: tenths(x), y: tenths(y), width: tenths(width), height: tenths(height) };
  return { index, rect, opacity, transform, visibility, display, color, background: backgroundColor };
}

/** Samples the matching elements. Each is listed in the first sample, and then whenever its appearance changes. */
export async function sampleAnimation(query: Query, durationMs: number, fps: number) {
  const samples: AnimationSample[] = [];
  const start = performance.now();
  let [matched, last] = [0, [] as string[]];
  for (let due = 0; due <= durationMs; due = Math.max(due + 1000 / fps, performance.now() - start)) {
    await sleep(start + due - performance.now());
    const found = findAll(query);
    const appearances = found.slice(0, MAX_ANIMATED).map(appearanceOf);
    const texts = appearances.map((appearance) => JSON.stringify(appearance));
    const elements = appearances.filter((_, index) => texts[index] !== last[index]);
    samples.push({ t: Math.round(performance.now() - start), count: found.length, elements });
    [matched, last] = [Math.max(matched, found.length), texts];
  }
  return { matched, samples };
}

interface LayoutShift extends PerformanceEntry {
  value: number;
  hadRecentInput: boolean;
  sources: { node: Node | null }[];
}

export async function auditSpeed(durationMs: number): Promise<Audit> {
  const start = performance.now();
  const entries: PerformanceEntry[] = [];
  const observer = new PerformanceObserver((list) => entries.push(...list.getEntries()));
  for (const type of ['layout-shift', 'longtask', 'event']) observer.observe({ type });
  const gaps: number[] = [];
  let [lastFrame, request] = [start, 0];
  const onFrame = (): void => {
    gaps.push(performance.now() - lastFrame);
    lastFrame = performance.now();
    request = requestAnimationFrame(onFrame);
  };
  request = requestAnimationFrame(onFrame);
  await sleep(durationMs);
  cancelAnimationFrame(request);
  entries.push(...observer.takeRecords());
  observer.disconnect();

  const ofType = (type: string) => entries.filter(({ entryType }) => entryType === type);
  const timed = ({ startTime, duration }: PerformanceEntry) => ({
    t: Math.round(startTime - start),
    ms: Math.round(duration),
  });
  const shifts = (ofType('layout-shift') as LayoutShift[]).filter(({ hadRecentInput }) => !hadRecentInput);
  const elapsed = performance.now() - start;
  return {
    duration_ms: Math.round(elapsed),
    fps: tenths((gaps.length * 1000) / elapsed),
    slow_frames: gaps.filter((gap) => gap > SLOW_MS).length,
    longest_frame_ms: Math.round(Math.max(0, ...gaps)),
    layout_shift: Number(shifts.reduce((total, { value }) => total + value, 0).toFixed(4)),
    blocking_ms: Math.round(ofType('longtask').reduce((total, { duration }) => total + duration - SLOW_MS, 0)),
    shifts: shifts.slice(0, MAX_ENTRIES).map((shift) => ({
      t: timed(shift).t,
      value: Number(shift.value.toFixed(4)),
      moved: shift.sources.flatMap(({ node }) => (node instanceof Element ? describeWithClass(node) : [])),
    })),
    long_tasks: ofType('longtask').slice(0, MAX_ENTRIES).map(timed),
    slow_events: ofType('event')
      .slice(0, MAX_ENTRIES)
      .map((event) => ({ name: event.name, ...timed(event) })),
  };
}

/** The page's load timings, in milliseconds since the navigation began. Null for what has not happened. */
export function loadTimes(): Record<string, number | null> {
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type: 'largest-contentful-paint', buffered: true });
  const largest = observer.takeRecords().at(-1);
  observer.disconnect();
  const times = {
    first_byte_ms: navigation?.responseStart,
    first_paint_ms: performance.getEntriesByName('first-contentful-paint')[0]?.startTime,
    largest_paint_ms: largest?.startTime,
    dom_ready_ms: navigation?.domContentLoadedEventEnd,
    load_ms: navigation?.loadEventEnd,
  };
  return Object.fromEntries(Object.entries(times).map(([name, time]) => [name, time ? tenths(time) : null]));
}
