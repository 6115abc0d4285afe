const segmenters: Partial<Record<'word' | 'grapheme', Intl.Segmenter>> = {};

/** Splits a text into words or graphemes. The first segmenter takes some 10 ms to make, so none is made at start. */
export const segmentsOf = (text: string, granularity: 'word' | 'grapheme'): Intl.Segments =>
  (segmenters[granularity] ??= new Intl.Segmenter('und', { granularity })).segment(text);
