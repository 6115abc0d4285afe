import type { Observation, SeenControl } from '../../src/contract/page/observation.ts';

export const ORIGIN = 'https://shop.example';

export const control = (ref: string, role: string, name: string, more: Partial<SeenControl> = {}): SeenControl => ({
  ref,
  role,
  name,
  type: role,
  states: [],
  isInView: true,
  text: '',
  heading: '',
  landmarks: [],
  hints: '',
  ...more,
});

/** An observation with a chunk for each of `texts`. */
export const observation = (query: string, texts: string[], more: Partial<Observation> = {}): Observation => ({
  query,
  url: `${ORIGIN}/`,
  origin: ORIGIN,
  title: 'Shop',
  heading: '',
  readyState: 'complete',
  isMainFrame: true,
  modals: [],
  controls: [],
  chunks: texts.map((text, index) => ({ id: `c${index + 1}`, text, refs: [] })),
  scroll: { y: 0, maxY: 0, viewHeight: 600 },
  tab_id: 1,
  ...more,
});
