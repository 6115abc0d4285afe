import { mintSentinel, withSentinel } from '../../machines/round/sentinel.ts';
import type { TrafficEvent } from '../../src/browser/traffic.ts';
import { answerInTraffic } from '../../src/providers/general/choose.ts';
import { GeneralWitness } from '../../src/providers/general/witness.ts';

export const SENTINEL = mintSentinel(0, '8f41c2ab');
export const PROMPT = withSentinel('Ours', SENTINEL);
export const closed = (text: string): string => `${text}\n\n${SENTINEL}`;

export const ARMED: TrafficEvent = { kind: 'armed' };
export const end = (id = 'reply'): TrafficEvent => ({ kind: 'end', id });
export const data = (chunk: string | Uint8Array, id = 'reply'): TrafficEvent => ({
  kind: 'data',
  id,
  bytes: Buffer.from(chunk).toString('base64'),
});
export const frame = (content: string | Uint8Array, at = 0): TrafficEvent => ({
  kind: 'frame',
  id: 'socket',
  bytes: Buffer.from(content).toString('base64'),
  isText: typeof content === 'string',
  at,
});

/** A request and the head of its reply. It is the send if it has a `body`. */
export function opened(
  mimeType: string,
  { id = 'reply', path = id, body }: Record<string, string> = {},
): TrafficEvent[] {
  return [
    { kind: 'request', id, method: body ? 'POST' : 'GET', url: `https://chat.test/${path}`, body },
    { kind: 'response', id, status: 200, isSized: false, mimeType },
  ];
}

export const sse = (...values: unknown[]): string =>
  values.map((value) => `data: ${typeof value === 'string' ? value : JSON.stringify(value)}\n\n`).join('');

export function witnessOf(events: TrafficEvent[]): GeneralWitness {
  const witness = new GeneralWitness(SENTINEL);
  for (const event of events) witness.take(event);
  return witness;
}

/** What the traffic has of the answer that a page shows as `markdown`. */
export const chosen = (
  events: TrafficEvent[],
  markdown: string,
  { leftOut = [] as string[], mayBeThinking = false } = {},
) =>
  answerInTraffic(
    witnessOf(events),
    { readings: [{ markdown, leftOut }], isSure: leftOut.length === 0 && !mayBeThinking, mayBeThinking },
    String,
    SENTINEL,
  );
