import type { RunningRound } from '../src/contract/extension-protocol.ts';

export interface TabView {
  id: number;
  title: string;
  use: 'driven' | 'taken' | 'none';
  round?: RunningRound;
}

/** What the popup shows. */
export interface PopupView {
  connection: { state: 'connected'; profile: string } | { state: 'stopped' } | { state: 'broken'; why: string };
  current: TabView | undefined;
  /** The tabs that surf drives, that a round holds, or that have been taken back. */
  tabs: TabView[];
}

/** What the popup asks of the background worker, which answers each with a view. */
export type PopupRequest = { action: 'refresh' } | { action: 'take' | 'return'; tabId: number };
