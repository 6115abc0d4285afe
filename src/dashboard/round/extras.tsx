import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { plural } from '../format.ts';
import { OutsideLink } from '../ui/outside-link.tsx';
import { Artifact } from './artifact.tsx';

/** A longer list of sources starts closed. */
const MAX_OPEN_SOURCES = 8;

const hostOf = (url: string): string => (URL.canParse(url) ? new URL(url).hostname.replace(/^www\./, '') : '');

/** What came with an answer besides its text: its images and files, and the pages that it cites. */
export function Extras({ round }: { round: Pick<RoundView, 'id' | 'artifacts' | 'citations'> }): ReactNode {
  const { id, artifacts, citations = [] } = round;
  return (
    <>
      {artifacts.length > 0 && (
        <ul className="artifacts" aria-label="Artifacts">
          {artifacts.map((artifact) => (
            <Artifact key={artifact.name + artifact.sha256} id={id} artifact={artifact} />
          ))}
        </ul>
      )}
      {citations.length > 0 && (
        <details className="sources small" open={citations.length <= MAX_OPEN_SOURCES}>
          <summary className="muted medium">{plural(citations.length, 'source')}</summary>
          <ol>
            {citations.map(({ url, title }) => (
              <li key={url}>
                <OutsideLink href={url}>
                  {title ?? url} <span className="muted">{hostOf(url)}</span>
                </OutsideLink>
              </li>
            ))}
          </ol>
        </details>
      )}
    </>
  );
}
