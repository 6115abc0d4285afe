import { createServer } from 'node:net';
import { expect } from 'vitest';
import type { CdpClient } from '../../src/browser/links/cdp-client.ts';
import { Extensions } from '../../src/browser/links/extension/extensions.ts';
import { testWith } from '../support/fixtures.ts';
import type { CdpEvent } from '../../src/browser/cdp-types.ts';

/** The test stands where the daemon would, so that it can make any call. */
const test = testWith({ link: 'extension', cold: true }).extend<{ cdp: CdpClient }>({
  cdp: [
    async ({ fileWorld: { paths } }, use) => {
      const extensions = new Extensions(paths, { callMs: 60_000, freezeSeconds: 60 });
      const server = createServer((socket) => extensions.accept(socket)).listen(paths.extensionSocket);
      await extensions.until(() => extensions.connected.length > 0, 45_000);
      const link = extensions.connected[0]!;
      await use(link.cdp);
      server.close();
      link.close();
    },
    { scope: 'file' },
  ],
});

const open = async (cdp: CdpClient, more = {}): Promise<string> =>
  (await cdp.call('Target.createTarget', { url: 'about:blank', background: true, ...more })).targetId;

async function attach(cdp: CdpClient, targetId: string) {
  const { sessionId } = await cdp.call('Target.attachToTarget', { targetId, flatten: true });
  const events: CdpEvent[] = [];
  cdp.listen((event) => event.sessionId === sessionId && events.push(event));
  const call = (method: string, params = {}) => cdp.call(method, params, sessionId);
  return {
    call,
    heard: () => new Set(events.map(({ method }) => method)),
    evaluate: async (expression: string) => (await call('Runtime.evaluate', { expression })).result.value,
    detach: () => cdp.call('Target.detachFromTarget', { sessionId }),
  };
}

test('a message too large for the native port crosses it whole, both ways', async ({ cdp }) => {
  const session = await attach(cdp, await open(cdp));
  const text = '語🙂"\\\n'.repeat(300_000);

  expect((await session.evaluate(JSON.stringify(text))) === text).toBe(true);
});

test('sessions on one tab hear only their own events, and each leaves nothing behind', async ({ cdp }) => {
  const targetId = await open(cdp);
  const [first, second] = await Promise.all([attach(cdp, targetId), attach(cdp, targetId)]);
  const isAttached = async () => (await cdp.call('Target.getTargetInfo', { targetId })).targetInfo.attached;
  const markAfterLoading = async (url: string) => {
    await second.call('Page.navigate', { url });
    await expect.poll(() => second.evaluate('location.href')).toBe(url);
    return second.evaluate('globalThis.mark');
  };
  await Promise.all([first.call('Runtime.enable'), first.call('Page.enable'), second.call('Page.enable')]);
  await first.call('Page.addScriptToEvaluateOnNewDocument', { source: 'mark = 1' });

  expect(await markAfterLoading('https://auth.openai.com/one')).toBe(1);
  expect(first.heard()).toContain('Runtime.executionContextCreated');
  expect(second.heard()).not.toContain('Runtime.executionContextCreated');
  await second.call('Runtime.enable');
  expect(second.heard()).toContain('Runtime.executionContextCreated');

  await first.detach();
  await expect(first.evaluate('0')).rejects.toThrow('not found');
  expect([await markAfterLoading('https://auth.openai.com/two'), await isAttached()]).toEqual([undefined, true]);
  await second.detach();
  expect(await isAttached()).toBe(false);
});

test('targets and windows are those that a direct link sees', async ({ cdp, fileWorld: { person } }) => {
  const direct = await person.cdp();
  const [beside, apart] = [await open(cdp), await open(cdp, { newWindow: true })];
  const viewBy = async (client: CdpClient) => {
    const list = async (type: string): Promise<any[]> =>
      (await client.call('Target.getTargets', { filter: [{ type }] })).targetInfos;
    const windowOf = async (targetId: string) =>
      (await client.call('Browser.getWindowForTarget', { targetId })).windowId;
    return {
      pages: new Set((await list('page')).map(({ targetId }) => targetId)),
      active: (await list('tab')).filter(({ embedderData }) => embedderData.tabActive).length,
      windows: [await windowOf(beside), await windowOf(apart)],
    };
  };

  const view = await viewBy(cdp);

  expect(view).toEqual(await viewBy(direct));
  expect([view.active, new Set(view.windows).size]).toEqual([2, 2]);
  expect((await cdp.call('Target.getTargetInfo', { targetId: beside })).targetInfo.tabId).toBeTypeOf('number');
});
