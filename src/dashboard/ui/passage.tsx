import type { ReactNode } from 'react';
import type { Excerpt } from '../../contract/views/excerpt.ts';

/** Where a search found its words, which are marked. */
export function Passage({ excerpt: { from, text, marks } }: { excerpt: Excerpt }): ReactNode {
  return (
    <p className="excerpt muted small">
      <span className="tag">{from}</span>{' '}
      {marks.flatMap(({ start, end }, position) => [
        text.slice(marks[position - 1]?.end, start),
        <mark key={start}>{text.slice(start, end)}</mark>,
      ])}
      {text.slice(marks.at(-1)?.end)}
    </p>
  );
}
