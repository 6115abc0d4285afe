import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Protocol } from 'devtools-protocol';
import { parseJson } from '../../../base/json-lines.ts';
import { limitsOrigins, originRefusalOf, type OriginRefusal } from '../../../base/origins.ts';
import { poll } from '../../../base/poll.ts';
import type { Policy } from '../../../contract/policy.ts';
import { distPath } from '../../../home/paths.ts';
import type { CdpEvent, Send } from '../../cdp-types.ts';
import { BLANK_PREFIX, type PageTerms, type WantedWindow } from '../../injected/policy/types.ts';
import type { CdpClient } from '../../links/cdp-client.ts';
import { GUARD_IDLE_MS } from './saved-guards.ts';
import { followTab, type TabSessions } from './tab-sessions.ts';

/** How long the page's word about a navigation or a click may trail the request that it caused. */
const LAG_MS = 250;
const FIND_WINDOW_MS = 5000;
const PERSON_WORLD = 'surf-policy';

const pageScript = readFileSync(distPath('policy-script.js'), 'utf8');

/** A script for an isolated world, which reports real input. No page can forge that. */
const watchPerson = (binding: string): string =>
  `for (const type of ['pointerdown', 'keydown', 'wheel'])
    addEventListener(type, (event) => event.isTrusted && globalThis.${binding}?.(''), { capture: true, passive: true });`;

export interface Blocked extends OriginRefusal {
  /** It would have been the tab's own page, or a new tab's. */
  isPage: boolean;
}

/** Starts a guard on a window that a guarded page has opened, and that is about to load `url`. */
type GuardWindow = (targetId: string, url: string) => Promise<void>;

/**
 * Holds one tab to some policies, on sessions of the hub's own, so that nothing that the worker does can undo it. It
 * outlasts the command, since a script or a redirect may come later, and ends as soon as a person uses the tab.
 */
export class PolicyGuard {
  /** Each command under way, as the list of what has been blocked during it. */
  readonly commands = new Set<Blocked[]>();
  /** The origin to which the page itself has last asked to go. */
  expected: string | undefined;
  /** Settles when the browser has been sent the guard's calls. */
  readonly tab: Promise<TabSessions>;
  /** Settles when the guard is in place. An open dialog holds that up. */
  readonly ready: Promise<void>;
  isReleased = false;

  private readonly key = `surf${randomBytes(8).toString('hex')}`;
  private readonly idle = setTimeout(
    () => (this.commands.size > 0 ? this.touch() : this.release()),
    GUARD_IDLE_MS,
  ).unref();

  constructor(
    private readonly cdp: CdpClient,
    private readonly targetId: string,
    readonly policies: Policy[],
    private readonly hooks: { guardWindow: GuardWindow; onRelease(): void },
  ) {
    this.tab = followTab(cdp, targetId, {
      cover: (send, isWorker) => this.cover(send, isWorker),
      receive: (event) => this.receive(event),
    });
    this.ready = this.tab.then(({ covered }) => covered);
    this.ready.catch(() => this.release());
  }

  touch(): void {
    this.idle.refresh();
  }

  release(): void {
    if (this.isReleased) return;
    this.isReleased = true;
    clearTimeout(this.idle);
    this.hooks.onRelease();
    const source = `globalThis.${this.key}?.stop()`;
    const stopIn = ([sessionId, isWorker]: [string, boolean]): Promise<unknown> =>
      isWorker
        ? this.cdp.call('Runtime.evaluate', { expression: source }, sessionId)
        : this.cdp.call('Page.addScriptToEvaluateOnNewDocument', { source, runImmediately: true }, sessionId);
    this.tab.then(
      ({ sessions, detach }) => Promise.allSettled([...sessions].map(stopIn)).then(detach),
      () => {},
    );
  }

  private cover(send: Send, isWorker: boolean): Promise<unknown> {
    const { key, policies } = this;
    const terms: PageTerms = {
      key,
      origins: policies.map(({ allowedOrigins, deniedOrigins }) => ({ source: '', allowedOrigins, deniedOrigins })),
      mayReadClipboard: policies.every(({ allowClipboardRead }) => allowClipboardRead),
      mayWriteClipboard: policies.every(({ allowClipboardWrite }) => allowClipboardWrite === true),
    };
    const source = `{const SURF_TERMS = ${JSON.stringify(terms)};${pageScript}}`;
    // A worker's requests are intercepted on the session of the frame that started it.
    if (isWorker) return send('Runtime.evaluate', { expression: source });
    const intercept = (): Promise<unknown>[] => [
      send('Fetch.enable', { patterns: [{ urlPattern: '*' }] }),
      // A service worker's own requests would not be seen.
      send('Network.enable'),
      send('Network.setBypassServiceWorker', { bypass: true }),
    ];
    const person = { source: watchPerson(`${key}Person`), worldName: PERSON_WORLD, runImmediately: true };
    return Promise.all([
      ...(policies.some(limitsOrigins) ? intercept() : []),
      send('Page.enable'),
      send('Runtime.enable'),
      send('Runtime.addBinding', { name: `${key}Tell` }),
      send('Runtime.addBinding', { name: `${key}Person`, executionContextName: PERSON_WORLD }),
      send('Page.addScriptToEvaluateOnNewDocument', { source, runImmediately: true }),
      send('Page.addScriptToEvaluateOnNewDocument', person),
    ]);
  }

  private receive({ method, params, sessionId }: CdpEvent): void {
    if (method === 'Fetch.requestPaused') void this.decide(params, sessionId!);
    if (method === 'Page.frameRequestedNavigation' && params.frameId === this.targetId)
      this.expected = URL.parse(params.url)?.origin;
    if (method === 'Target.detachedFromTarget')
      void this.tab.then(({ sessions }) => sessions.size === 0 && this.release());
    if (method !== 'Runtime.bindingCalled') return;
    if (params.name === `${this.key}Person` && this.commands.size === 0) this.release();
    if (params.name === `${this.key}Tell`) this.admitWindow(params, sessionId!).catch(() => {});
  }

  /** Whether a request to an address must be stopped. The commands under way are told of it. */
  private blocks(url: string, isPage: boolean): boolean {
    const refusal = this.isReleased ? undefined : originRefusalOf(this.policies, url);
    if (refusal) for (const blocked of this.commands) blocked.push({ ...refusal, isPage });
    return !!refusal;
  }

  private async decide(paused: Protocol.Fetch.RequestPausedEvent, sessionId: string): Promise<void> {
    const { requestId, request, resourceType, frameId, redirectedRequestId } = paused;
    const isPage = resourceType === 'Document' && frameId === this.targetId;
    if (isPage && !redirectedRequestId) await this.yieldToPerson(request.url);
    // An aborted navigation leaves the tab on its page, where any other failure would show an error page.
    const errorReason = isPage ? 'Aborted' : 'BlockedByClient';
    if (this.blocks(request.url, isPage)) this.cdp.tell('Fetch.failRequest', { requestId, errorReason }, sessionId);
    else this.cdp.tell('Fetch.continueRequest', { requestId }, sessionId);
  }

  /** Ends the guard at a navigation that neither a command nor the page began, as from the address bar. */
  private async yieldToPerson(url: string): Promise<void> {
    if (this.commands.size === 0 && !this.isReleased) {
      await sleep(LAG_MS);
      if (this.commands.size === 0 && this.expected !== URL.parse(url)?.origin) this.release();
    }
    this.expected = undefined;
  }

  private async admitWindow(called: Protocol.Runtime.BindingCalledEvent, sessionId: string): Promise<void> {
    const { token, url } = parseJson(called.payload) as WantedWindow;
    const find = async (): Promise<string | undefined> =>
      (await this.cdp.call('Target.getTargets', { filter: [{ type: 'page' }] })).targetInfos.find(
        (target) => target.url === BLANK_PREFIX + token,
      )?.targetId;
    const targetId = !this.blocks(url, true) && (await poll(find, { timeoutMs: FIND_WINDOW_MS, intervalMs: 20 }));
    const isGuarded =
      targetId &&
      (await this.hooks.guardWindow(targetId, url).then(
        () => true,
        () => false,
      ));
    // A window that was wanted blank is its opener's to fill, and may have left its first address already.
    const mayLoad = !!isGuarded || this.isReleased || url.startsWith('about:');
    const expression = `globalThis.${this.key}.settle(${JSON.stringify(token)}, ${mayLoad})`;
    this.cdp.tell('Runtime.evaluate', { expression, contextId: called.executionContextId }, sessionId);
  }
}
