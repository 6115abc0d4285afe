import { once } from 'node:events';
import type { TrafficEvent } from '../traffic.ts';
import type { TrafficLog } from './traffic-log.ts';

/** A claim on what one round leaves behind: its recorded traffic, and its tab until that has been read. */
export class Inspection {
  log: TrafficLog | undefined;
  tabId: number | undefined;
  readonly ended = new AbortController();

  get events(): readonly TrafficEvent[] {
    return this.log?.recorded ?? [];
  }

  [Symbol.dispose](): void {
    this.ended.abort();
  }
}

/** The rounds that are to be inspected once they have ended, when the hub would otherwise drop their tabs and traffic. */
export class Inspections {
  private readonly byNonce = new Map<string, Inspection>();

  /** Call it before the round with this nonce is queued. */
  begin(nonce: string): Inspection {
    const inspection = new Inspection();
    this.byNonce.set(nonce, inspection);
    inspection.ended.signal.addEventListener('abort', () => this.byNonce.delete(nonce));
    return inspection;
  }

  has(nonce: string): boolean {
    return this.byNonce.has(nonce);
  }

  noteRecording(tabId: number, log: TrafficLog): void {
    const inspection = this.byNonce.get(log.filter.nonce);
    if (!inspection) return;
    inspection.tabId = tabId;
    // After a lost tab, the first log is still the one that has the send.
    if (!inspection.log?.latchId) inspection.log = log;
  }

  /** Resolves once nobody needs this tab any more, or after `timeoutMs`. */
  async finishedWith(tabId: number, timeoutMs: number): Promise<void> {
    const inspection = [...this.byNonce.values()].find((one) => one.tabId === tabId && one.log?.latchId);
    if (inspection)
      await once(inspection.ended.signal, 'abort', { signal: AbortSignal.timeout(Math.ceil(timeoutMs)) }).catch(
        () => {},
      );
  }
}
