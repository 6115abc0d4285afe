import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { SurfError } from '../../base/errors.ts';
import type { CdpEvent, Send } from '../cdp-types.ts';
import type { ToolReply, ToolsApi } from '../injected/tools/main.ts';
import type { CdpClient } from '../links/cdp-client.ts';
import { evaluateIsolated } from '../links/isolated-world.ts';
import { TOOLS, toolsCall, toolsSource } from '../tools-script.ts';
import { PageRequests } from './page-requests.ts';
import { HAS_TIMER, NOTE_TIMERS, Settling } from './settling.ts';

const POLL_MS = 50;
/** How long a drawn page gets to be read once the time is up. */
const READ_MS = 3000;

const noPage = (message: string): SurfError =>
  new SurfError('navigation_failed', message, {
    hint: 'Check the address and the network, or try it with --no-browser.',
  });

export interface LoadLimits {
  timeoutMs: number;
  maxBytes: number;
  signal: AbortSignal;
}

export interface LoadedPage {
  finalUrl: string;
  status: number | null;
  headers: Record<string, string>;
  html: string;
}

/** A blank tab of ours, which loads one address and reads it. */
export class PageLoader {
  readonly requests: PageRequests;
  private readonly send: Send;
  private readonly failed = new AbortController();

  constructor(
    private readonly cdp: CdpClient,
    private readonly targetId: string,
    private readonly sessionId: string,
    /** Why the guard let no request go to a host, if it did not. */
    private readonly refusalOf: (hostname: string) => unknown,
  ) {
    this.requests = new PageRequests(targetId);
    this.send = cdp.sender(sessionId);
  }

  /** Ends the load with an error. */
  fail(error: unknown): void {
    this.failed.abort(error);
  }

  /** Loads `url`, and reads the page once it has drawn its content or, failing that, when the time is up. */
  async load(url: string, { timeoutMs, maxBytes, signal }: LoadLimits, redacts: boolean): Promise<LoadedPage> {
    const stopListening = this.cdp.listen((event) => this.receive(event));
    const tooSlow = new SurfError('fetch_timeout', `The page drew nothing within ${timeoutMs / 1000} s.`);
    const timer = setTimeout(() => this.fail(tooSlow), timeoutMs + READ_MS);
    const stopped = AbortSignal.any([signal, this.failed.signal]);
    try {
      stopped.throwIfAborted();
      const page = await Promise.race([this.visit(url, timeoutMs, redacts, stopped), once(stopped, 'abort')]);
      stopped.throwIfAborted();
      if (!page || Array.isArray(page)) throw tooSlow;
      if (Buffer.byteLength(page.html) <= maxBytes) return page;
      throw new SurfError('response_too_large', `The drawn page has more than ${maxBytes} bytes.`);
    } finally {
      clearTimeout(timer);
      stopListening();
    }
  }

  /** Calls a function of the tools script, in a world that the page cannot see. Undefined between two documents. */
  private async tool<Name extends keyof ToolsApi>(
    name: Name,
    ...args: Parameters<ToolsApi[Name]>
  ): Promise<Awaited<ReturnType<ToolsApi[Name]>> | undefined> {
    const evaluate = async (expression: string): Promise<unknown> =>
      (await evaluateIsolated(this.send, this.targetId, 'surf-fetch', expression).catch(() => {}))?.result.value;
    const call = toolsCall(name, args);
    const reply = (await evaluate(call)) ?? (await evaluate(`if (!${TOOLS}) ${toolsSource};${call}`));
    return typeof reply === 'string' ? ((JSON.parse(reply) as ToolReply).value as never) : undefined;
  }

  private receive(event: CdpEvent): void {
    const { method, params } = event;
    const isDetached = method === 'Target.detachedFromTarget' && params.sessionId === this.sessionId;
    if (isDetached) this.fail(new SurfError('tab_gone', 'The tab was closed while its page loaded.'));
    if (event.sessionId !== this.sessionId) return;
    if (method === 'Inspector.targetCrashed') this.fail(noPage('The page crashed.'));
    if (method === 'Page.javascriptDialogOpening')
      this.cdp.tell('Page.handleJavaScriptDialog', { accept: params.type === 'beforeunload' }, this.sessionId);
    if (method === 'Page.frameNavigated' && params.frame.id === this.targetId) this.requests.commit();
    this.requests.receive(event);
  }

  private async visit(url: string, ms: number, redacts: boolean, signal: AbortSignal): Promise<LoadedPage | undefined> {
    const { send, requests } = this;
    const deadline = performance.now() + ms;
    await Promise.all([
      send('Page.enable'),
      send('Network.enable'),
      send('Page.addScriptToEvaluateOnNewDocument', { source: NOTE_TIMERS }),
    ]);
    this.cdp.relay({ method: 'Page.navigate', params: { url }, sessionId: this.sessionId }, ({ result, error }) => {
      const errorText = error?.message ?? result?.errorText;
      if (errorText && !requests.main) this.fail(this.failureAt(url, errorText));
    });
    const hasTimer = async (): Promise<boolean> =>
      (await send('Runtime.evaluate', { expression: HAS_TIMER }).catch(() => {}))?.result.value === true;
    let settling = new Settling(requests, hasTimer);
    for (; ; await sleep(POLL_MS, undefined, { signal })) {
      if (this.cdp.ended.aborted) throw new SurfError('browser_unreachable', String(this.cdp.ended.reason));
      const { main } = requests;
      if (main?.errorText && (main.response?.status ?? 0) >= 400) return this.pageOf(main.url, '');
      if (main?.errorText) throw this.failureAt(main.url, main.errorText);
      const page = requests.isNavigating ? undefined : await this.tool('drawing');
      const isLate = performance.now() > deadline;
      if (isLate && !page?.chars) return undefined;
      if (!page) settling = new Settling(requests, hasTimer);
      if (!page || !(isLate || (await settling.isDrawn(page)))) continue;
      const shown = await this.tool('readShownHtml', null, !redacts);
      if (shown && main === requests.main && !main?.errorText) return this.pageOf(shown.url, shown.html);
    }
  }

  private pageOf(finalUrl: string, html: string): LoadedPage {
    if (!/^https?:/.test(finalUrl)) throw noPage('The page left the web for a local address.');
    const { status = null, headers = {} } = this.requests.main?.response ?? {};
    const named = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
    return { finalUrl, status, headers: Object.fromEntries(named), html };
  }

  private failureAt(url: string, errorText: string): unknown {
    const { hostname } = new URL(url);
    const why = errorText === 'net::ERR_ABORTED' ? 'it is a download or has no content' : errorText;
    return this.refusalOf(hostname) ?? noPage(`The browser got no page from ${hostname}: ${why}.`);
  }
}
