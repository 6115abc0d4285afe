import { expect, test } from 'vitest';
import { CdpClient } from '../../src/browser/links/cdp-client.ts';
import { Recorder } from '../../src/browser/hub/recorder.ts';
import { TrafficLog } from '../../src/browser/hub/traffic-log.ts';

const newLog = () => new TrafficLog({ nonce: 'nonce', ignoredPaths: ['/ignored'], sendPath: '^/send$' });

/** A browser that agrees to all but `refused`. */
function browserRefusing(refused?: string) {
  const asked: unknown[] = [];
  const cdp: CdpClient = new CdpClient(({ id, method }) => {
    asked.push(method);
    cdp.receive(
      method === refused ? { id, error: { message: 'No.' } } : { id, result: { sessionId: 'tab', bufferedData: '' } },
    );
  }, 60_000);
  return { cdp, asked };
}

async function recording() {
  const [{ cdp }, log] = [browserRefusing(), newLog()];
  const recorder = await Recorder.start(cdp, 'target', log);
  const emit = (method: string, params: object) =>
    cdp.receive({ method: `Network.${method}`, params, sessionId: 'tab' });
  return {
    recorder,
    emit,
    request: (url: string) =>
      emit('requestWillBeSent', {
        requestId: url,
        type: 'Fetch',
        request: { method: 'GET', url: `https://a.test${url}`, headers: {} },
      }),
    send: (payloadData: string, opcode = 1) =>
      emit('webSocketFrameSent', { requestId: 'socket', response: { opcode, payloadData } }),
    events: async () => (await recorder.settled(), log.read(0, () => {})),
  };
}

test('past its bound a log drops its oldest bytes, says so, and goes on', async () => {
  const { recorder, emit, events } = await recording();

  for (let sent = 0; sent < 50; sent++)
    emit('webSocketFrameReceived', { requestId: 'socket', response: { opcode: 2, payloadData: 'x'.repeat(2 ** 20) } });

  expect((await events()).map(({ kind }) => kind)).toEqual(['torn', 'torn', ...Array(48).fill('frame')]);
  expect(recorder.isRecording).toBe(true);
});

test('of what came before the send only open replies are kept, and no query', async () => {
  const { recorder, emit, request, events } = await recording();
  for (const url of ['/session', '/feed?token=secret']) request(url);
  await events();
  emit('loadingFinished', { requestId: '/session' });
  await expect.poll(async () => (await events()).at(-1)?.kind).toBe('end');

  await recorder.arm('latch');

  expect(await events()).toMatchObject([{ kind: 'request', url: 'https://a.test/feed' }, { kind: 'armed' }]);
});

type Page = Awaited<ReturnType<typeof recording>>;

test.for<[string, (page: Page) => void, string[], ((page: Page) => void)?]>([
  ['a readable frame', ({ send }) => send('ping'), []],
  ['a frame with the prompt', ({ send }) => send(btoa('\u0001nonce'), 2), ['frameSent']],
  ['an unreadable frame', ({ send }) => send(btoa('\u0001\u00FF'), 2), ['gap']],
  ['a request on the path of the send', ({ request }) => request('/send'), ['gap', 'request']],
  ['a request on a path that is ignored', ({ request }) => request('/ignored?nonce'), []],
  ['any frame, once the site has the draft', ({ send }) => send('go'), ['afterDraft'], ({ send }) => send('nonce')],
])('after the click, %s', async ([, act, kinds, whileTyping]) => {
  const page = await recording();
  page.recorder.readsOutgoing = true;
  whileTyping?.(page);
  await page.recorder.arm('latch');

  act(page);

  expect((await page.events()).map(({ kind }) => kind)).toEqual(['armed', ...kinds]);
});

test('a recorder that cannot start lets go of the tab', async () => {
  const { cdp, asked } = browserRefusing('Page.enable');
  await expect(Recorder.start(cdp, 'target', newLog())).rejects.toThrow('No.');
  expect(asked.at(-1)).toBe('Target.detachFromTarget');
});

test('a reply that was over before it could be followed is logged before the one that continues it', async () => {
  const unanswered = new Map<string, number>();
  const cdp: CdpClient = new CdpClient(({ id, method, params }) => {
    if ((params as { requestId?: string }).requestId === 'first') unanswered.set(method, id);
    else cdp.receive({ id, result: { sessionId: 'tab', bufferedData: btoa('the end') } });
  }, 60_000);
  const log = newLog();
  const recorder = await Recorder.start(cdp, 'target', log);
  const emit = (method: string, params: object) =>
    cdp.receive({ method: `Network.${method}`, params, sessionId: 'tab' });
  const request = { method: 'GET', url: 'https://a.test/stream', headers: {} };

  emit('requestWillBeSent', { requestId: 'first', type: 'Fetch', request });
  emit('loadingFinished', { requestId: 'first' });
  emit('requestWillBeSent', { requestId: 'second', type: 'Fetch', request });
  cdp.receive({ id: unanswered.get('Network.streamResourceContent'), error: { message: 'It has finished.' } });
  await expect.poll(() => unanswered.has('Network.getResponseBody')).toBe(true);
  cdp.receive({ id: unanswered.get('Network.getResponseBody'), result: { body: 'the start', base64Encoded: false } });
  await recorder.settled();

  const texts = () => log.read(0, () => {}).flatMap((event) => (event.kind === 'data' ? atob(event.bytes) : []));
  await expect.poll(texts).toHaveLength(2);
  expect(texts()).toEqual(['the start', 'the end']);
});
