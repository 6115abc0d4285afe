import type { ReactNode } from 'react';
import type { Excerpt } from '../../contract/views/excerpt.ts';
import { withoutMarkup } from '../format.ts';

/** Stands at both ends of each found word while the markup is removed. It is not a character, so no text has it. */
const EDGE = '\uFFFF';

/** Where a search found its words, which are marked. */
export function Passage({ excerpt: { from, text, marks } }: { excerpt: Excerpt }): ReactNode {
  const cuts = [0, ...marks.flatMap(({ start, end }) => [start, end])];
  const edged = cuts.map((cut, position) => text.slice(cut, cuts[position + 1])).join(EDGE);
  const parts = (from === 'answer' ? withoutMarkup(edged) : edged).split(EDGE);
  return (
    <p className="excerpt muted small">
      <span className="tag">{from}</span>{' '}
      {parts.map((part, index) => (index % 2 ? <mark key={index}>{part}</mark> : part))}
    </p>
  );
}
