import { expect, test } from 'vitest';
import type { TrafficEvent } from '../../src/browser/traffic.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { NetworkWitness } from '../../workers/round/network-witness.ts';
import { ARMED, SENTINEL } from './support.ts';

const exchange = (id: string, isSized: boolean, status = 200): TrafficEvent[] => [
  { kind: 'request', id, method: 'POST', url: `https://grok.com/${id}`, body: 'The prompt, in some format.' },
  { kind: 'response', id, status, isSized, mimeType: 'application/json' },
];

const grok = providerNamed('grok');

function witnessOf(events: unknown[], sendPath: string | null = null) {
  const [hub, round]: any[] = [
    { ask: async () => ({ events, recording: true }) },
    { latchId: 'latch', request: { sentinel: SENTINEL } },
  ];
  return new NetworkWitness(hub, { ...grok, wire: { ...grok.wire, sendPath } }, round).update();
}

test.for([
  ['whose length was stated is not waited for', true, null, false],
  ['of no stated length may still bring the answer', false, null, true],
  ['to what is known to be the send is waited for, whatever its length', true, '^/unread$', true],
] as const)('an unread reply %s', async ([, isSized, sendPath, isOpen]) => {
  const events = [...exchange('answer', false), ...exchange('unread', isSized), { kind: 'end', id: 'answer' }];

  const witness = await witnessOf(events, sendPath);

  expect(witness.isOpen).toBe(isOpen);
});

test.for([
  ['nothing left', [ARMED], true],
  ['the send was refused', [ARMED, ...exchange('send', true, 429)], true],
  ['the recording began after the click', [], false],
  [
    'something unreadable left beside the refused send',
    [ARMED, ...exchange('send', true, 429), { kind: 'gap' }],
    false,
  ],
  ['the prompt left by a socket', [ARMED, { kind: 'frameSent', id: 'socket' }], false],
  ['something left that may have sent the draft', [ARMED, { kind: 'afterDraft' }], false],
] as const)('another send is allowed only if none can have landed: %s', async ([, events, isAllowed]) => {
  expect((await witnessOf([...events])).showsNoDelivery).toBe(isAllowed);
});
