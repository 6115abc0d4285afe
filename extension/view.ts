import type { RunningRound } from '../src/contract/extension-protocol.ts';

export interface TabView {
  id: number;
  title: string;
  use: 'driven' | 'taken' | 'none';
  round?: RunningRound;
}

/** What the popup shows. */
export interface View {
  connection: { state: 'connected'; profile: string } | { state: 'stopped' } | { state: 'broken'; why: string };
  current: TabView | undefined;
  /** Those that we drive, that a round holds, or that have been taken back. */
  tabs: TabView[];
}

/** What the popup asks of the background worker, which answers each with a view. */
export type Wish = { action: 'look' } | { action: 'take' | 'return'; tabId: number };
