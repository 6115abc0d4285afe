import type { ReactNode } from 'react';
import { count, sum, words } from '../format.ts';
import { CommandLine } from './copy.tsx';

interface StateLinksProps<State> {
  states: readonly State[];
  chosen: State | undefined;
  counts: Record<string, number> | undefined;
  linkTo: (state?: State) => string;
}

export function StateLinks<State extends string>({ states, chosen, counts, linkTo }: StateLinksProps<State>) {
  return (
    <nav className="segments" aria-label="State">
      {[undefined, ...states].map((state) => (
        <a key={state ?? 'all'} href={linkTo(state)} aria-current={state === chosen}>
          {words(state ?? 'all')}{' '}
          {counts && <span>{count(sum((state ? [state] : states).map((counted) => counts[counted] ?? 0)))}</span>}
        </a>
      ))}
    </nav>
  );
}

interface LabelTagProps {
  label: string | null;
  /** The address of a list under a label. */
  linkTo: (filter: { label: string }) => string;
  /** The filter that a click adds the label to. */
  filter?: object;
}

export function LabelTag({ label, linkTo, filter }: LabelTagProps): ReactNode {
  return (
    label && (
      <a className="tag clipped" href={linkTo({ ...filter, label })}>
        {label}
      </a>
    )
  );
}

interface PagerProps {
  /** The command that prints this page. */
  line: string;
  before: string | undefined;
  next: string | null | undefined;
  linkTo: (before?: string) => string;
  /** Whether the list goes by how well its items match, and not by age. */
  isRanked?: boolean;
}

export function Pager({ line, before, next, linkTo, isRanked }: PagerProps): ReactNode {
  return (
    <footer className="pager spread wrapping">
      <CommandLine line={line} />
      <div className="buttons">
        {before && (
          <a className="button" href={linkTo()}>
            {isRanked ? 'Best matches' : 'Newest'}
          </a>
        )}
        {next && (
          <a className="button" href={linkTo(next)}>
            {isRanked ? 'More' : 'Older'}
          </a>
        )}
      </div>
    </footer>
  );
}
