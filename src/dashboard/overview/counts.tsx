import type { ReactNode } from 'react';
import { states } from '../../../machines/round/state.ts';
import type { Overview } from '../engine/overview.ts';
import { count, words } from '../format.ts';
import { links } from '../route.ts';
import { tones } from '../ui/badge.tsx';

export function Counts({ counts }: { counts: Overview['counts'] }): ReactNode {
  return (
    <nav className="card counts" aria-label="Rounds by state">
      {states.map((state) => (
        <a key={state} href={links.rounds({ state })} className={counts[state] ? tones[state] : 'none'}>
          <span>{words(state)}</span> <strong>{count(counts[state] ?? 0)}</strong>
        </a>
      ))}
    </nav>
  );
}
