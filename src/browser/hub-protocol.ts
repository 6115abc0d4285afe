import type { Focus } from '../../machines/round/record.ts';
import type { TrafficEvent, TrafficFilter } from './traffic.ts';

/** What the hub answers itself. Any other message is CDP, for the leased tab. */
export interface HubCalls {
  /** `acting` wakes and drains the tab; a lease that only looks leaves it as the person has it. */
  'Surf.attach': (params: { tabId: number; epoch: number; acting: boolean }) => { targetId: string; sessionId: string };
  /** For browser commands. It needs no lease, and loses its input while a round acts in the tab. */
  'Surf.visit': (params: { profile: string; targetId: string }) => { sessionId: string };
  /** Sees to it that the tab's traffic is being recorded for this round. What leaves is read only once it may be the prompt. */
  'Surf.record': (params: { filter: TrafficFilter; readsOutgoing: boolean }) => object;
  /** Marks the start of a send in the recording, and lets input through for `inputMs`. */
  'Surf.arm': (params: { filter: TrafficFilter; latchId: string; inputMs: number }) => object;
  /** A recording of another round counts as none. With `latchId`, so does one of another send. */
  'Surf.traffic': (params: { from: number; nonce: string; latchId: string | null }) => {
    events: TrafficEvent[];
    recording: boolean;
  };
  'Surf.stopRecording': (params: object) => object;
  /** In the leased tab's browser. */
  'Surf.focus': (params: object) => Focus;
  /** For a lease that only looks, and must see what a hidden page does not draw. */
  'Surf.wake': (params: object) => object;
  /** Ends the lease and leaves a borrowed tab as it stands. The next lease opens one of ours. */
  'Surf.giveBack': (params: object) => object;
  /** Closes a tab that has no lease, unless it is in front or has left `origins`. */
  'Surf.closeUnused': (params: { profile: string; targetId: string; origins: string[] }) => { closed: boolean };
  /** Needs no lease: it ends the tab's. */
  'Surf.close': (params: { tabId: number }) => { closed: boolean };
}

/** Sent once after each `Surf.traffic`, when there is more. */
export const MORE_TRAFFIC = 'Surf.moreTraffic';
