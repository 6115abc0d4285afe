import { expect, test } from 'vitest';
import { CdpClient } from '../../src/browser/cdp.ts';
import { Recorder } from '../../src/browser/hub/recorder.ts';

const filter = { nonce: 'nonce', ignoredPaths: [], sendPath: null };

/** A browser that agrees to all but `refused`. */
function browserRefusing(refused?: string) {
  const asked: unknown[] = [];
  const cdp: CdpClient = new CdpClient(({ id, method }) => {
    asked.push(method);
    cdp.receive(method === refused ? { id, error: { message: 'No.' } } : { id, result: { sessionId: 'tab' } });
  }, 60_000);
  return { cdp, asked };
}

test("a recorder that is full lets go of the tab, so that the page's new workers can start", async () => {
  const { cdp, asked } = browserRefusing();
  const recorder = await Recorder.start(cdp, 'target', filter);
  const params = { response: { payloadData: 'x'.repeat(2 ** 20) } };
  for (let sent = 0; sent < 50; sent++)
    cdp.receive({ method: 'Network.webSocketFrameReceived', params, sessionId: 'tab' });
  expect([recorder.isRecording, asked.at(-1)]).toEqual([false, 'Target.detachFromTarget']);
});

test('a recorder that cannot start lets go of the tab', async () => {
  const { cdp, asked } = browserRefusing('Page.enable');
  await expect(Recorder.start(cdp, 'target', filter)).rejects.toThrow('No.');
  expect(asked.at(-1)).toBe('Target.detachFromTarget');
});
