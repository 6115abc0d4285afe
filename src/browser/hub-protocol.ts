import type { Focus } from '../../machines/round/record.ts';
import type { TrafficEvent, TrafficFilter } from './traffic.ts';

/** What the browser says of a tab without attaching to it. */
export interface TabGlance {
  url: string;
  title: string;
  /** It may be its window's active tab. */
  isActive: boolean;
  /** A person has it open in the dashboard's live view. */
  isViewed: boolean;
}

/** A page that was loaded before its round was admitted. */
export interface WarmPage {
  /** Since when, by Redis's clock, it may have missed a change of the account's model. */
  loadedAt: number;
  /** The nonce of the round that it last served. Null for a new chat. */
  lastNonce: string | null;
}

/** The calls that the hub answers itself. Any other message is CDP, for the leased tab. */
export interface HubCalls {
  /** Takes a lease. With `acting`, the tab is woken and its input drained; otherwise it is left as it is. */
  'Surf.attach': (params: { tabId: number; epoch: number; acting: boolean }) => {
    targetId: string;
    sessionId: string;
    isScriptOnly?: boolean;
    /** Only a warm tab's first lease is told of these: that its page has the chat script, and that the page is of use. */
    hasChatScript?: boolean;
    warmPage?: WarmPage;
  };
  /** Opens a second session on the leased tab, for Playwright: it must be the first to use its session. */
  'Surf.addSession': (params: object) => object;
  /** Attaches for browser commands. This needs no lease, and loses its input while a round acts in the tab. */
  'Surf.visit': (params: { profile: string; targetId: string }) => { sessionId: string };
  /** Starts recording the round's traffic, if need be. Outgoing bodies are read once they may hold the prompt. */
  'Surf.record': (params: { filter: TrafficFilter; readsOutgoing: boolean }) => object;
  /** Marks the start of a send in the recording, and lets input through for `inputMs`. */
  'Surf.arm': (params: { filter: TrafficFilter; latchId: string; inputMs: number }) => object;
  /** Reads the recording. One of another round counts as none and, with `latchId`, so does one of another send. */
  'Surf.traffic': (params: { from: number; nonce: string; latchId: string | null }) => {
    events: TrafficEvent[];
    recording: boolean;
  };
  'Surf.stopRecording': (params: object) => object;
  /** Stops recording a tab, and describes it if it is open. This needs no lease, and does not attach. */
  'Surf.standBack': (params: { tabId: number }) => { glance?: TabGlance };
  /** Reads which window and tab have the focus in the leased tab's browser. */
  'Surf.focus': (params: object) => Focus;
  /** Wakes the tab for a read-only lease, which may need to see what a hidden page does not draw. */
  'Surf.wake': (params: object) => object;
  /** Ends the lease and leaves a borrowed tab as it stands. The next lease opens one of ours. */
  'Surf.giveBack': (params: object) => object;
  /** Closes a tab that has no lease, unless it is in front or has left `origins`. */
  'Surf.closeUnused': (params: { profile: string; targetId: string; origins: string[] }) => { closed: boolean };
  /** Closes a tab and ends its lease. The caller needs no lease of its own. */
  'Surf.close': (params: { tabId: number }) => { closed: boolean };
}

/** The event that says that more traffic has been recorded. It is sent at most once after each `Surf.traffic`. */
export const MORE_TRAFFIC = 'Surf.moreTraffic';
/**
 * The event that says that Chrome ended the last lease for another extension's frame. It comes during `Surf.attach`, and
 * not in its reply, since the next such frame may end this lease before that.
 */
export const WAS_EVICTED = 'Surf.wasEvicted';
