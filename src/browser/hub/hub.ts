import type { Socket } from 'node:net';
import { failureOf, SurfError } from '../../base/errors.ts';
import type { CdpCall, Params, Result } from '../cdp-types.ts';
import { readLines, writeLine } from '../../base/json-lines.ts';
import { TimeoutError } from '../../base/time.ts';
import type { Logger } from '../../home/log.ts';
import type { Extensions } from '../links/extension/extensions.ts';
import { closeTarget, type Link } from '../links/link.ts';
import type { BrowserSource } from '../links/browser-source.ts';
import type { TrafficFilter } from '../traffic.ts';
import { forwardDownloadEvents } from './download-events.ts';
import { focusIn, liveTab } from './live-tabs.ts';
import { TabProxy } from './tab-proxy.ts';
import { OperatorAccess } from './operator-access.ts';
import { MORE_TRAFFIC, WAS_EVICTED, type HubCalls } from '../hub-protocol.ts';
import { Inspections } from './inspections.ts';
import { Recorder } from './recorder.ts';
import { Tabs, type TabRegistry } from './tabs.ts';
import { TrafficLog } from './traffic-log.ts';
import { drain, wake } from './wake.ts';
import type { WarmTab } from './warm-page.ts';
import { releaseTab } from './policy/guarded-tabs.ts';

/** A page that cannot acknowledge a mouse move in this time is hung. */
const MAX_PROBE_MS = 10_000;
/** A page that is too slow this many times in a row is also hung, even if it answers in between. */
const MAX_SLOW_PROBES = 3;
/** The calls that a browser command may no longer make once a round has taken its tab. */
const INPUT_OR_NAVIGATION = /^(Input\.|Page\.(navigate|reload))/;

interface Tab {
  /** The latest lease's epoch. It is never lowered. */
  epoch: number;
  holder?: Socket;
  /** The target in which the holder acts, and its browser. */
  link?: Link;
  actsIn?: string;
  recording?: { log: TrafficLog; recorder: Recorder };
  slowProbes?: number;
  /** Where it came from, until its first lease. */
  warm?: WarmTab;
}

interface Attachment {
  tabId: number;
  tab: Tab;
  epoch: number;
  link: Link;
  proxy: TabProxy;
  /** Input stops before the latch lapses, so that a late click cannot outlive its check. */
  inputUntil: number;
  warm: WarmTab | undefined;
}

/** The only way to a tab. A connection is one lease, whose epoch is checked on every message. */
export class Hub {
  readonly operator: OperatorAccess;
  readonly tabs: Tabs;
  readonly inspections = new Inspections();
  /** The targets of the tabs that wait for a round. No command lists them. */
  readonly warmTargets = new Set<string>();
  /** Resolves once it has been decided which of the ended rounds' tabs are kept. */
  closingHolds: Promise<unknown> = Promise.resolve();
  private readonly known = new Map<number, Tab>();

  constructor(
    readonly browserOf: (profile: string) => BrowserSource,
    readonly extensions: Extensions,
    private readonly registry: TabRegistry,
    private readonly options: { owner: string; pageMs: number; log: Logger },
  ) {
    this.tabs = new Tabs(registry, browserOf, options.owner);
    this.operator = new OperatorAccess(this.tabs);
  }

  /** Opens an admitted round's tab: the warm one that `take` gives, whose recording becomes the round's, or a new one. */
  async openFor(tabId: number, nonce: string, take: () => Promise<WarmTab | undefined>): Promise<void> {
    let warm: WarmTab | undefined;
    await this.tabs
      .adopt(tabId, async () => {
        warm = await take();
        if (warm?.recording) warm.recording.log.filter = { ...warm.recording.log.filter, nonce };
        if (warm) Object.assign(this.tabWith(tabId), { warm, recording: warm.recording });
        return warm;
      })
      .finally(() => warm && this.warmTargets.delete(warm.targetId));
  }

  /** Closes no tab until `decision` has settled, which may `release` one. */
  holdClosing(decision: Promise<unknown>): void {
    this.closingHolds = Promise.allSettled([this.closingHolds, decision]).then(() => {});
  }

  /** Offers an ended round's tab to `keep`, unless it is in front. One that is kept loses its id, and so stays open. */
  async release(tabId: number, keep: (tab: WarmTab, url: URL) => Promise<boolean>): Promise<void> {
    const { link, actsIn: targetId } = this.known.get(tabId) ?? {};
    this.endLease(tabId);
    if (!link || !targetId) return;
    const shown = await liveTab(link, targetId);
    if (shown && !shown.active && (await keep({ link, targetId }, new URL(shown.url))))
      await this.tabs.unbind(tabId, link);
  }

  accept(socket: Socket): void {
    let attachment: Attachment | undefined;
    let commandProxy: TabProxy | undefined;
    const held = (): Attachment => {
      if (!attachment || attachment.epoch !== attachment.tab.epoch) throw new Error('This lease has ended.');
      return attachment;
    };
    const calls: { [Name in keyof HubCalls]: (params: Params<Name>) => Promise<Result<Name>> } = {
      'Surf.attach': async (params) => {
        attachment = await this.attach(socket, params);
        const { proxy, link, warm } = attachment;
        const { targetId, sessionId } = proxy;
        return { targetId, sessionId, isScriptOnly: link.isScriptOnly, hasChatScript: !!warm, warmPage: warm?.page };
      },
      'Surf.addSession': async () => (await held().proxy.addSession(), {}),
      'Surf.visit': async ({ profile, targetId }) => {
        const link = await this.browserOf(profile).link();
        commandProxy = await TabProxy.attach(socket, link.cdp, targetId, true);
        await Promise.all([
          wake(link.cdp, commandProxy.sessionId, this.options.pageMs),
          forwardDownloadEvents(socket, link.cdp),
        ]);
        return { sessionId: commandProxy.sessionId };
      },
      'Surf.record': async ({ filter, readsOutgoing }) => {
        if (!held().link.isScriptOnly) (await this.recorderFor(held(), filter)).readsOutgoing = readsOutgoing;
        return {};
      },
      'Surf.arm': async ({ filter, latchId, inputMs }) => {
        if (!held().link.isScriptOnly) await (await this.recorderFor(held(), filter)).arm(latchId);
        held().inputUntil = performance.now() + inputMs;
        return {};
      },
      'Surf.stopRecording': async () => {
        const { tab } = held();
        tab.recording?.recorder.stop();
        tab.recording = undefined;
        return {};
      },
      'Surf.standBack': async ({ tabId }) => {
        this.known.get(tabId)?.recording?.recorder.stop();
        return { glance: await this.operator.glanceAt(tabId) };
      },
      'Surf.traffic': async (params) => this.traffic(held(), socket, params),
      'Surf.focus': async () => focusIn(held().link),
      'Surf.wake': async () => {
        const { link, proxy } = held();
        if (!link.isScriptOnly) await wake(link.cdp, proxy.sessionId, this.options.pageMs);
        return {};
      },
      'Surf.giveBack': async () => ({ closed: await this.tabs.close(held().tabId) }),
      'Surf.closeUnused': async (params) => ({ closed: await this.closeUnused(params) }),
      'Surf.close': async ({ tabId }) => ({ closed: await this.close(tabId) }),
    };

    const handle = async (message: CdpCall): Promise<void> => {
      const { id, method, params } = message;
      if (Object.hasOwn(calls, method))
        return writeLine(socket, { id, result: await calls[method as keyof HubCalls](params as never) });
      if (commandProxy && INPUT_OR_NAVIGATION.test(method)) this.assertNotLeased(commandProxy.targetId);
      if (commandProxy) return commandProxy.handle(message);
      if (method.startsWith('Input.') && performance.now() > held().inputUntil) throw new Error('No latch is armed.');
      held().proxy.handle(message);
    };
    socket.on('error', () => {});
    readLines(socket, (message: CdpCall) => {
      handle(message).catch((error: unknown) => {
        const data = failureOf(error);
        writeLine(socket, { id: message.id, sessionId: message.sessionId, error: { message: data.message, data } });
      });
    });
  }

  private tabWith(tabId: number): Tab {
    return this.known.get(tabId) ?? this.known.set(tabId, { epoch: 0 }).get(tabId)!;
  }

  private assertNotLeased(targetId: string): void {
    if ([...this.known.values()].some(({ actsIn, holder }) => actsIn === targetId && !holder?.destroyed))
      throw new SurfError('tab_busy', 'A round has taken the tab.');
  }

  private async attach(socket: Socket, { tabId, epoch, acting }: Params<'Surf.attach'>): Promise<Attachment> {
    const stored = await this.registry.epochOf(tabId);
    if (epoch !== stored || epoch <= (this.known.get(tabId)?.epoch ?? 0))
      throw new Error(`Epoch ${epoch} of tab ${tabId} has been superseded.`);
    const tab = this.tabWith(tabId);
    tab.holder?.destroy();
    Object.assign(tab, { epoch, holder: socket, actsIn: undefined });

    if (acting) this.operator.dismiss(tabId);
    const probeMs = Math.min(this.options.pageMs, MAX_PROBE_MS);
    const { link, targetId, isNew } = await this.tabs.open(tabId);
    const warm = tab.warm?.targetId === targetId ? tab.warm : undefined;
    tab.warm = undefined;
    if (acting) releaseTab(link.cdp, targetId);
    const proxy = await TabProxy.attach(socket, link.cdp, targetId);
    const { sessionId } = proxy;
    if (proxy.wasEvicted) writeLine(socket, { method: WAS_EVICTED });
    if (acting) Object.assign(tab, { link, actsIn: targetId });
    if (acting) this.replaceOnCrash(socket, link, tabId, sessionId);

    if (acting && link.isScriptOnly) await link.cdp.call('Surf.lock', {}, sessionId);
    const hasInput = acting && !link.isScriptOnly;
    try {
      if (hasInput) await wake(link.cdp, sessionId, probeMs);
      if (hasInput && !isNew && !warm) await drain(link.cdp, sessionId, probeMs);
    } catch (error) {
      if (error instanceof TimeoutError) tab.slowProbes = (isNew ? 0 : (tab.slowProbes ?? 0)) + 1;
      if (!socket.destroyed) await this.replaceIfHung(socket, link, tabId, sessionId, probeMs);
      throw error;
    }
    tab.slowProbes = 0;
    return { tabId, tab, epoch, link, proxy, inputUntil: 0, warm };
  }

  /** Closes the tab if its page crashes. Otherwise the next lease would learn of the crash only by timing out. */
  private replaceOnCrash(socket: Socket, { cdp }: Link, tabId: number, sessionId: string): void {
    const stopListening = cdp.listen((event) => {
      if (event.method === 'Inspector.targetCrashed' && event.sessionId === sessionId)
        this.tabs.close(tabId).catch(() => {});
    });
    if (socket.destroyed) stopListening();
    else socket.once('close', stopListening);
  }

  /** Closes a hung tab, so that the next lease opens a new one. It asks once more, in case the machine slept. */
  private async replaceIfHung(
    socket: Socket,
    link: Link,
    tabId: number,
    sessionId: string,
    probeMs: number,
  ): Promise<void> {
    await link.cdp.call('Browser.getVersion');
    const answers = await link.cdp.call('Runtime.evaluate', { expression: '0' }, sessionId, probeMs / 4).then(
      () => true,
      () => false,
    );
    // A session that the browser has ended says nothing about the page.
    if (socket.destroyed) return;
    if (answers && (this.known.get(tabId)?.slowProbes ?? 0) < MAX_SLOW_PROBES) return;
    this.options.log.warn({ tabId }, 'Replacing a tab that does not respond.');
    await this.tabs.close(tabId);
  }

  /** This round's running recorder, or a new one. A new one continues the round's log, if there is one. */
  private async recorderFor(attachment: Attachment, filter: TrafficFilter): Promise<Recorder> {
    const { tab, link, proxy } = attachment;
    const last = tab.recording?.log.filter.nonce === filter.nonce ? tab.recording : undefined;
    if (last?.recorder.isRecording && last.recorder.targetId === proxy.targetId) return last.recorder;
    tab.recording?.recorder.stop();
    for (const kind of ['gap', 'reset'] as const) last?.log.add({ kind });
    const log = last?.log ?? new TrafficLog(filter);
    const recorder = await Recorder.start(link.cdp, proxy.targetId, log);
    if (attachment.epoch !== tab.epoch) {
      recorder.stop();
      throw new Error('This lease has ended.');
    }
    tab.recording = { log, recorder };
    this.inspections.noteRecording(attachment.tabId, log);
    return recorder;
  }

  private async traffic(
    { tab: { recording }, proxy }: Attachment,
    socket: Socket,
    { from, nonce, latchId }: Params<'Surf.traffic'>,
  ): Promise<Result<'Surf.traffic'>> {
    if (!recording?.log.isOf(nonce, latchId)) return { events: [], recording: false };
    const { log, recorder } = recording;
    await recorder.settled();
    const events = log.read(from, () => writeLine(socket, { method: MORE_TRAFFIC }));
    return { events, recording: recorder.isRecording && recorder.targetId === proxy.targetId };
  }

  private async closeUnused({ profile, targetId, origins }: Params<'Surf.closeUnused'>): Promise<boolean> {
    const browser = this.browserOf(profile);
    if (!browser.isRunning) return false;
    const link = await browser.link();
    const tab = await liveTab(link, targetId);
    if (tab?.active !== false || !origins.includes(URL.parse(tab.url)?.origin ?? '')) return false;
    await closeTarget(link, targetId);
    return true;
  }

  private async close(tabId: number): Promise<boolean> {
    await this.inspections.finishedWith(tabId, this.options.pageMs / 2);
    await this.closingHolds;
    this.endLease(tabId);
    return this.tabs.close(tabId);
  }

  private endLease(tabId: number): void {
    const tab = this.known.get(tabId);
    tab?.holder?.destroy();
    tab?.recording?.recorder.stop();
    this.known.delete(tabId);
  }
}
