import type { FileSet } from '../../base/files.ts';
import type { Round } from '../../../machines/round/record.ts';
import type { ChangeView, RoundView } from './views.ts';

/** The answer at one moment of its writing. It is for watching, and proves nothing. */
export interface ProgressSample {
  at: number;
  chars: number;
  sha256: string;
  tail: string;
  changedAt: number;
  /** How many samples in a row have found this very text. */
  unchanged: number;
  source: 'stream' | 'dom';
  endsInSentinel: boolean;
  /** As the page shows it, whatever the source. */
  pageEndsInSentinel: boolean;
  messageId: string | null;
  /** Of our message, among the user's that the page has drawn. */
  turnIndex: number | null;
  /** As the page believes; null if it was not asked. A tab that we have woken believes that it is shown. */
  isHidden: boolean | null;
  hiddenCount: number;
}

/** All that is stored of a round. */
export interface StoredRound {
  round: Round;
  view: RoundView;
  /** The prompt as it is typed, sentinel and all. */
  message: string;
  timeline: ChangeView[];
  samples: ProgressSample[];
}

/** Another tool's files for a round, as a pure function. It throws `bad_usage` on options that are not its own. */
export type FileFormat = (options: Record<string, unknown>) => (dossier: StoredRound) => FileSet;
