import { randomUUID } from 'node:crypto';
import { poll } from '../../base/poll.ts';
import type { Send } from '../cdp-types.ts';
import type { WarmPage } from '../hub-protocol.ts';
import type { PageMap, RestState } from '../injected/chat/types.ts';
import { chatScriptCall, evaluateIsolated, withSession } from '../links/isolated-world.ts';
import type { Link } from '../links/link.ts';
import type { TrafficFilter } from '../traffic.ts';
import { CHAT_WORLD, chatScriptsFor, inEveryDocument } from './chat-script.ts';
import { Recorder } from './recorder.ts';
import { TrafficLog } from './traffic-log.ts';

/** A page that takes longer over a question is hung or discarded, and loading another is quicker. */
const ANSWER_MS = 3000;

/** A tab whose page waits for a round. No lease has it, and it is not awake. */
export interface WarmTab {
  link: Link;
  targetId: string;
  /** Absent if the page is of no use to the round, which still saves starting a tab. */
  page?: WarmPage;
  /** A new chat's traffic since it began to load, since its answer may come on a stream that it opens at once. */
  recording?: { log: TrafficLog; recorder: Recorder };
}

function inTab<Result>({ link: { cdp }, targetId }: WarmTab, ms: number, work: (send: Send) => Promise<Result>) {
  return withSession(cdp, targetId, (sessionId) => work(cdp.sender(sessionId, ms)));
}

/** Chrome lets a page close its own tab only if that has no history. It refuses to drop that during a navigation. */
const allowClosing = (send: Send): Promise<unknown> =>
  poll(() => send('Page.resetNavigationHistory'), { timeoutMs: ANSWER_MS, intervalMs: 20, retryOn: () => true });

/** Has the page that a round has left wait for the next, and close itself after `forMs`. */
export function restPage(tab: WarmTab, forMs: number): Promise<unknown> {
  return inTab(tab, ANSWER_MS, (send) =>
    Promise.all([
      evaluateIsolated(send, tab.targetId, CHAT_WORLD, chatScriptCall('rest', [forMs])),
      allowClosing(send),
    ]),
  );
}

interface NewChat {
  url: string;
  page: PageMap;
  filter: Omit<TrafficFilter, 'nonce'>;
}

/** Loads a new chat in a blank tab, as a round would: recorded, and with the chat script ahead of the site's. */
export async function preloadPage(tab: WarmTab, chat: NewChat, pageMs: number, forMs: number): Promise<void> {
  const nonce = randomUUID();
  const log = new TrafficLog({ ...chat.filter, nonce });
  const scripts = [...chatScriptsFor({ page: chat.page, nonce }), chatScriptCall('rest', [forMs])];
  await inTab(tab, pageMs, async (send) => {
    // If the daemon dies before the site's page has come, the blank one closes the tab.
    await send('Runtime.evaluate', { expression: `setTimeout(close, ${forMs})` });
    tab.recording = { log, recorder: await Recorder.start(tab.link.cdp, tab.targetId, log) };
    await Promise.all([send('Page.enable'), ...scripts.map((script) => inEveryDocument(send, script, false))]);
    const { errorText } = await send('Page.navigate', { url: chat.url });
    if (errorText) throw new Error(errorText);
    await allowClosing(send);
    // The script ends with this session, so the session must last until the document exists.
    await send('Runtime.evaluate', { expression: '0' });
  });
}

/** What has become of a waiting page. One that was reloaded has lost the chat script, and is stale unless it was used. */
export async function restStateOf(tab: WarmTab): Promise<RestState> {
  const afterReload = `[navigator.userActivation.hasBeenActive || !document.hidden ? 'taken' : 'stale']`;
  const expression = `(${chatScriptCall('restState', [])}) ?? ${afterReload}`;
  const reply = await inTab(tab, ANSWER_MS, (send) =>
    evaluateIsolated(send, tab.targetId, CHAT_WORLD, expression),
  ).catch(() => undefined);
  const state: RestState = reply?.result.value?.[0] ?? 'stale';
  return state === 'unused' && tab.recording?.recorder.isRecording === false ? 'stale' : state;
}
