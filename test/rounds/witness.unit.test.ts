import { expect, test } from 'vitest';
import type { TrafficEvent } from '../../src/browser/traffic.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { NetworkWitness } from '../../workers/round/network-witness.ts';

const exchange = (id: string, isSized: boolean): TrafficEvent[] => [
  { kind: 'request', id, method: 'POST', url: `https://grok.com/${id}`, body: 'The prompt, in some format.' },
  { kind: 'response', id, status: 200, isSized },
];

test.for([
  ['whose length was stated is not waited for', true, null, false],
  ['of no stated length may still bring the answer', false, null, true],
  ['to what is known to be the send is waited for, whatever its length', true, '^/unread$', true],
] as const)('an unread reply %s', async ([, isSized, sendPath, isOpen]) => {
  const grok = providerNamed('grok');
  const events = [...exchange('answer', false), ...exchange('unread', isSized), { kind: 'end', id: 'answer' }];
  const hub: any = { ask: async () => ({ events, recording: true }) };

  const witness = await new NetworkWitness(hub, { ...grok, wire: { ...grok.wire, sendPath } }, 'latch').update();

  expect(witness.isOpen).toBe(isOpen);
});
