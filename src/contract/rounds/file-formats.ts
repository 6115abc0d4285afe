import type { Round } from '../../../machines/round/record.ts';
import type { FileSet } from '../../base/files.ts';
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
  /** Whether the text that the page shows ends in the sentinel, whatever the sample's source. */
  pageEndsInSentinel: boolean;
  messageId: string | null;
  /** The index of our message among the user's messages on the page. */
  turnIndex: number | null;
  /** Whether the page reports that it is hidden, or null if it was not asked. A tab that we keep awake reports no. */
  isHidden: boolean | null;
  hiddenCount: number;
}

/** All that is stored of a round. */
export interface StoredRound {
  round: Round;
  view: RoundView;
  /** The prompt as it is typed, with its sentinel. */
  message: string;
  timeline: ChangeView[];
  samples: ProgressSample[];
}

/** Another tool's files for a round, as a pure function. It throws `bad_usage` on options that are not its own. */
export type FileFormat = (options: Record<string, unknown>) => (stored: StoredRound) => FileSet;
