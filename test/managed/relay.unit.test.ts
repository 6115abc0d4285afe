import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Relay, type Message } from '../../src/browser/links/managed/holder/relay.ts';

/** A browser that works through its calls in order, when it is told to, and answers slow ones at any later time. */
class Browser {
  readonly inbox: Message[] = [];
  readonly slow: Message[] = [];
  readonly sessions = new Set<string>();
  readonly relay = new Relay((message) => this.inbox.push(message));
  private opened = 0;

  step() {
    const call = this.inbox.shift();
    if (!call) return;
    const { id, method, params, sessionId } = call;
    if (method === 'slow') return void this.slow.push(call);
    if (method === 'Target.attachToBrowserTarget') {
      const opened = `session ${++this.opened}`;
      this.sessions.add(opened);
      this.relay.fromBrowser({ method: 'Target.attachedToTarget', params: { sessionId: opened } });
      return this.relay.fromBrowser({ id, result: { sessionId: opened } });
    }
    if (method === 'Target.detachFromTarget') this.sessions.delete((params as { sessionId: string }).sessionId);
    else this.relay.fromBrowser({ method: 'event', params, sessionId });
    this.relay.fromBrowser({ id, sessionId, result: params });
  }

  answerSlow() {
    const call = this.slow.shift();
    if (call) this.relay.fromBrowser({ id: call.id, sessionId: call.sessionId, result: call.params });
  }
}

test('each client of the pipe hears only of its own calls, under its own ids, and leaves no session', () => {
  const action = fc.constantFrom('connect', 'leave', 'quick', 'slow', 'send late', 'step', 'step', 'answer slow');
  const property = fc.property(fc.array(action, { maxLength: 60, size: 'max' }), (actions) => {
    const browser = new Browser();
    const clients: (ReturnType<Relay['connect']> & { heard: Message[]; sent: number })[] = [];
    const connect = () => {
      const heard: Message[] = [];
      clients.push({ ...browser.relay.connect((message) => heard.push(message)), heard, sent: 0 });
    };
    const send = (at: number, method: string) => {
      const id = ++clients[at]!.sent;
      clients[at]!.send({ id, method, params: { at, id } });
    };
    connect();
    for (const next of [...actions, 'connect', 'quick', 'slow']) {
      if (next === 'connect') connect();
      if (next === 'leave') clients[clients.length >> 1]!.leave();
      if (next === 'quick' || next === 'slow') send(clients.length - 1, next);
      if (next === 'send late') send(0, 'quick');
      if (next === 'step') browser.step();
      if (next === 'answer slow') browser.answerSlow();
    }
    while (browser.inbox.length > 0) browser.step();
    while (browser.slow.length > 0) browser.answerSlow();

    for (const [at, { heard }] of clients.entries())
      for (const { id, sessionId, params, result } of heard)
        expect([sessionId, result ?? params]).toEqual([undefined, { at, id: id ?? expect.any(Number) }]);
    expect(clients.at(-1)!.heard.map(({ id, method }) => id ?? method)).toEqual(['event', 1, 2]);
    expect(browser.sessions.size).toBe(1);
  });
  fc.assert(property, { seed: 20, numRuns: 300 });
});
