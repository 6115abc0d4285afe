import type { Page } from 'playwright-core';
import { KEEPS_EVICTING } from '../../machines/round/stalls.ts';
import { SurfError } from '../base/errors.ts';
import { Wakeup, TimeoutError } from '../base/time.ts';
import { CdpPage } from './cdp-page.ts';
import type { CdpEvent, Send } from './cdp-types.ts';
import { poll } from '../base/poll.ts';
import { CdpError } from './links/cdp-client.ts';
import { connectPlaywright } from './sessions/connect.ts';
import { CHAT_WORLD, chatScriptsFor, inEveryDocument } from './hub/chat-script.ts';
import { connectToHub, type HubConnection } from './hub/client.ts';
import { MORE_TRAFFIC, WAS_EVICTED, type WarmPage } from './hub-protocol.ts';
import type { ChatApi } from './injected/chat/api.ts';
import { CHAT_GLOBAL, CHANGE_BINDING, type ChatConfig } from './injected/chat/types.ts';
import { chatScriptCall, FOR_VALUE, IsolatedWorld } from './links/isolated-world.ts';
import { ScriptedPage } from './scripted-page.ts';

export interface TabLease {
  hubSocket: string;
  tabId: number;
  epoch: number;
  /** False for a read-only lease, which leaves any dialog to the user and ends when one opens. */
  acting: boolean;
  /** The limit of each call to the page. */
  pageMs: number;
  config: ChatConfig;
}

/** Whether an event is surf's own signal that the page or its traffic has changed. */
const isOurs = ({ method, params }: CdpEvent): boolean =>
  method === MORE_TRAFFIC || (method === 'Runtime.bindingCalled' && params.name === CHANGE_BINDING);

/** A round's tab while its lease lasts: its page, and our chat script in an isolated world. */
export class LeasedTab implements Disposable {
  isLeaving = false;
  private readonly send: Send;
  private connecting: Promise<Page> | undefined;

  private constructor(
    readonly hub: HubConnection,
    readonly page: CdpPage | ScriptedPage,
    /** Rings when the page or its traffic changes, or the tab goes. */
    readonly changes: Wakeup,
    private readonly target: { targetId: string; sessionId: string; warmPage?: WarmPage },
    /** Another extension's frame ended the last lease. The page has lived on. */
    readonly wasEvicted: boolean,
    private readonly pageMs: number,
    private readonly world: IsolatedWorld,
  ) {
    this.send = hub.cdp.sender(target.sessionId);
    hub.cdp.listen((event) => isOurs(event) && this.changes.ring());
    hub.cdp.ended.addEventListener('abort', this.changes.ring);
  }

  static async open({ hubSocket, tabId, epoch, acting, pageMs, config }: TabLease): Promise<LeasedTab> {
    const hub = await connectToHub(hubSocket, pageMs);
    let tab: LeasedTab | undefined;
    // The page answers nothing until its dialog is closed.
    hub.cdp.listen(({ method, params, sessionId }) => {
      if (method !== 'Page.javascriptDialogOpening') return;
      const accept = params.type === 'beforeunload';
      if (acting || (accept && tab?.isLeaving)) hub.cdp.tell('Page.handleJavaScriptDialog', { accept }, sessionId);
      else hub[Symbol.dispose]();
    });
    let wasEvicted = false;
    hub.cdp.listen(({ method }) => (wasEvicted ||= method === WAS_EVICTED));
    try {
      const target = await hub.ask('Surf.attach', { tabId, epoch, acting });
      const world = new IsolatedWorld(hub.cdp, target, CHAT_WORLD);
      const changes = new Wakeup();
      const { sessionId, isScriptOnly, hasChatScript } = target;
      const [chatScript, brief] = chatScriptsFor(config);
      const send = hub.cdp.sender(sessionId);
      const [page] = await Promise.all([
        isScriptOnly
          ? ScriptedPage.connect(hub.cdp, sessionId, pageMs)
          : CdpPage.connect(hub.cdp, target, pageMs, changes.ring),
        !isScriptOnly && send('Runtime.addBinding', { name: CHANGE_BINDING, executionContextName: CHAT_WORLD }),
        inEveryDocument(send, chatScript, !hasChatScript),
        inEveryDocument(send, brief, true),
      ]);
      tab = new LeasedTab(hub, page, changes, target, wasEvicted, pageMs, world);
      return tab;
    } catch (error) {
      hub[Symbol.dispose]();
      throw wasEvicted ? new SurfError('extension_conflict', KEEPS_EVICTING, { cause: error }) : error;
    }
  }

  get targetId(): string {
    return this.target.targetId;
  }

  /** Set if the tab came to this lease with a page that was waiting for a round. */
  get warmPage(): WarmPage | undefined {
    return this.target.warmPage;
  }

  /** The page's mouse and keyboard. A link that can only run scripts has none, and no pictures or files either. */
  get input(): Pick<CdpPage, 'click' | 'pressEnter'> | undefined {
    return this.page instanceof CdpPage ? this.page : undefined;
  }

  /** Playwright's page, for files, frames and pictures. It is connected when first asked for, on a session of its own. */
  async playwright(): Promise<Page | undefined> {
    const { hub, pageMs } = this;
    const isKeptFromIt = (event: CdpEvent): boolean => isOurs(event) || event.method === 'Page.javascriptDialogOpening';
    if (this.input)
      this.connecting ??= hub.ask('Surf.addSession', {}).then(() => connectPlaywright(hub.cdp, pageMs, isKeptFromIt));
    return this.connecting;
  }

  /** Whether such a link has yet to open this tab. It does so only to load a page, since it can close none. */
  get isUnopened(): boolean {
    return !this.input && this.page.url().startsWith('about:blank#');
  }

  /** Whether the tab shows a web page, rather than a blank page or one of the browser's own. */
  get showsSite(): boolean {
    return this.page.url().startsWith('http');
  }

  /** Calls the chat script. Between two documents there is none, so the call waits for the next document. */
  async script<Name extends keyof ChatApi>(
    name: Name,
    ...args: Parameters<ChatApi[Name]>
  ): Promise<Awaited<ReturnType<ChatApi[Name]>>> {
    const expression = chatScriptCall(name, args);
    const reply = await poll(() => this.evaluate(expression), {
      timeoutMs: this.pageMs,
      intervalMs: 20,
      until: (each) => each?.exceptionDetails ?? each?.result.value,
    });
    if (reply?.exceptionDetails)
      throw new Error(reply.exceptionDetails.exception?.description ?? `${name} failed in the page.`);
    if (reply?.result.value) return reply.result.value[0];
    throw new TimeoutError('The page has no document that can be read.');
  }

  /** Runs a script in the page's main world, where the site's scripts run. */
  async inPage<Arg, Result>(script: (arg: Arg) => Promise<Result>, arg: Arg): Promise<Result> {
    const expression = `(${script.toString()})(${JSON.stringify(arg)})`;
    const reply = await this.send('Runtime.evaluate', { expression, userGesture: true, ...FOR_VALUE });
    if (reply.exceptionDetails) throw new Error(reply.exceptionDetails.exception?.description);
    return reply.result.value as Result;
  }

  /** Blocks sends in each new document, until the returned function is called. */
  async guardNewDocuments(forMs: number): Promise<() => void> {
    const identifier = await inEveryDocument(this.send, `globalThis.${CHAT_GLOBAL}?.guard(${forMs})`, false);
    return () => this.hub.cdp.tell('Page.removeScriptToEvaluateOnNewDocument', { identifier }, this.target.sessionId);
  }

  /** Runs a navigation of ours, during which we answer the page's "Leave site?" dialog. */
  leaving<Result>(go: () => Promise<Result>): Promise<Result> {
    this.isLeaving = true;
    return go().finally(() => (this.isLeaving = false));
  }

  [Symbol.dispose](): void {
    this.hub[Symbol.dispose]();
  }

  private async evaluate(expression: string) {
    try {
      return await this.world.evaluate(expression);
    } catch (error) {
      if (error instanceof CdpError && /context|navigated|frame/i.test(error.message)) return undefined;
      throw error;
    }
  }
}
