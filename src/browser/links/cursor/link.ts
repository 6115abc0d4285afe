import { randomUUID } from 'node:crypto';
import type { Protocol } from 'devtools-protocol';
import { failureOf, SurfError } from '../../../base/errors.ts';
import { sha256 } from '../../../base/files.ts';
import { poll } from '../../../base/poll.ts';
import type { CdpCall, CdpMessage, Method, Params, Result, TargetInfo } from '../../cdp-types.ts';
import { CdpClient } from '../cdp-client.ts';
import { endWhenFrozen, type Link, type LinkTimes } from '../link.ts';
import type { Bridge } from './bridge.ts';
import type { ViewLocks } from './locks.ts';
import { ViewSession } from './view-session.ts';

const NEW_VIEW_POLL_MS = 100;

type Calls<Context> = { [Name in Method]?: (params: Params<Name>, context: Context) => Promise<Result<Name>> };

interface Attachment {
  targetId: string;
  session: ViewSession;
}

/** The tab id by which rounds know a view: nine digits, as over a debugging port. */
export const tabIdOfView = (viewId: string): number =>
  100_000_000 + (Number.parseInt(sha256(viewId).slice(0, 12), 16) % 900_000_000);

function targetOf(targetId: string, url: string, title: string): TargetInfo {
  const rest = { type: 'page', attached: false, canAccessOpener: false, windowId: 0 };
  return { targetId, url, title, tabId: tabIdOfView(targetId), ...rest };
}

/**
 * Answers, through Cursor's bridge, the part of CDP that a round needs. A view is a target, whose id is the view's.
 * The bridge cannot close a view, so a target that the hub creates gets one only when it is first navigated.
 */
export class CursorLink implements Link {
  /** A view's id is random, so one that is still listed after a restart is the same view. */
  readonly run = 'cursor';
  readonly isScriptOnly = true;
  readonly cdp: CdpClient;
  private readonly attachments = new Map<string, Attachment>();
  private readonly created = new Map<string, { url: string; viewId?: string }>();

  private readonly browserCalls: Calls<undefined> = {
    'Browser.getVersion': async () => {
      await this.bridge.checkHealth();
      return { product: 'Cursor', protocolVersion: '', revision: '', userAgent: '', jsVersion: '' };
    },
    'Target.getTargets': async () => ({ targetInfos: await this.targets() }),
    'Target.getTargetInfo': async ({ targetId }) => ({ targetInfo: await this.target(targetId!) }),
    'Target.attachToTarget': async ({ targetId }) => ({ sessionId: this.attach(targetId) }),
    'Target.detachFromTarget': async ({ sessionId }) => this.detach(sessionId!),
    'Target.createTarget': async ({ url }) => {
      if (!url.startsWith('about:blank#')) throw unsupported('Opening a tab');
      const targetId = randomUUID();
      this.created.set(targetId, { url });
      return { targetId };
    },
    'Target.closeTarget': async ({ targetId }) => ({ success: this.created.delete(targetId) }),
  };

  private readonly sessionCalls: Calls<Attachment> = {
    'Surf.lock': async (_, attachment) => this.lock(attachment).then(() => ({})),
    'Page.addScriptToEvaluateOnNewDocument': async ({ source }, { session }) => {
      const identifier = randomUUID();
      session.scripts.set(identifier, source);
      return { identifier };
    },
    'Page.removeScriptToEvaluateOnNewDocument': async ({ identifier }, { session }) =>
      void session.scripts.delete(identifier),
    // The bridge has only the page's own world.
    'Page.createIsolatedWorld': async (_, { session }) => ({ executionContextId: await session.context() }),
    'Runtime.evaluate': async ({ expression, contextId }, { session }) => {
      const { status, value } = await session.evaluate(expression, contextId);
      if (status === 'returned') return { result: { type: 'object', value } };
      const exception: Protocol.Runtime.RemoteObject = { type: 'object', description: String(value) };
      const exceptionDetails = { exception, exceptionId: 0, text: 'Uncaught', lineNumber: 0, columnNumber: 0 };
      return { result: exception, exceptionDetails };
    },
    'Page.navigate': async ({ url }, attachment) => {
      const { targetId: frameId, session } = attachment;
      if (this.viewOf(frameId)) return { frameId, errorText: await session.navigate(url) };
      this.created.set(frameId, { url, viewId: await this.openView(url) });
      await this.lock(attachment);
      await session.context();
      return { frameId };
    },
  };

  constructor(
    readonly bridge: Bridge,
    private readonly locks: ViewLocks,
    private readonly times: LinkTimes,
  ) {
    this.cdp = new CdpClient((call) => void this.answer(call), times.callMs);
    this.cdp.ended.addEventListener('abort', () => [...this.attachments.keys()].forEach((id) => this.detach(id)));
    endWhenFrozen(this.cdp, times.freezeSeconds);
  }

  close(): void {
    this.cdp.end('The link was closed.');
  }

  private async answer({ id, method, params, sessionId }: CdpCall): Promise<void> {
    try {
      const handler = (sessionId ? this.sessionCalls : this.browserCalls)[method];
      const attachment = this.attachments.get(sessionId ?? '');
      if (!handler) throw unsupported(method);
      if (sessionId && !attachment) throw new Error('The tab has gone.');
      this.cdp.receive({ id, result: (await handler(params as never, attachment as never)) ?? {} });
    } catch (error) {
      const data = failureOf(error);
      this.cdp.receive({ id, error: { message: data.message, data } });
      if (data.code === 'browser_unreachable') this.cdp.end(data.message);
    }
  }

  private viewOf(targetId: string): string | undefined {
    return this.created.has(targetId) ? this.created.get(targetId)!.viewId : targetId;
  }

  private async targets(): Promise<TargetInfo[]> {
    const tabs = await this.bridge.tabs();
    const created = [...this.created];
    const idOf = (viewId: string): string => created.find(([, one]) => one.viewId === viewId)?.[0] ?? viewId;
    return [
      ...tabs.map(({ viewId, url, title }) => ({ ...targetOf(viewId, url, title), targetId: idOf(viewId) })),
      ...created.flatMap(([targetId, { url, viewId }]) => (viewId ? [] : targetOf(targetId, url, ''))),
    ];
  }

  private async target(targetId: string): Promise<TargetInfo> {
    const target = (await this.targets()).find((one) => one.targetId === targetId);
    if (!target) throw new Error('The tab has gone.');
    return target;
  }

  private attach(targetId: string): string {
    const sessionId = randomUUID();
    const emit = (event: CdpMessage): void => this.cdp.receive(event);
    const session = new ViewSession(this.bridge, () => this.viewOf(targetId), this.times.callMs, {
      onUrl: (url) => emit({ method: 'Surf.url', params: { url }, sessionId }),
      onLost: () => {
        this.detach(sessionId);
        emit({ method: 'Target.detachedFromTarget', params: { sessionId } });
      },
    });
    this.attachments.set(sessionId, { targetId, session });
    return sessionId;
  }

  private detach(sessionId: string): void {
    const { session } = this.attachments.get(sessionId) ?? {};
    this.attachments.delete(sessionId);
    session?.end();
    if (session) void this.locks.release(session);
  }

  private async lock(attachment: Attachment): Promise<void> {
    const viewId = this.viewOf(attachment.targetId);
    if (viewId && [...this.attachments.values()].includes(attachment))
      await this.locks.hold(attachment.session, viewId);
  }

  /** Opens a view. The bridge's reply names the first visible view if the new one is not listed yet. */
  private async openView(url: string): Promise<string> {
    const before = new Set((await this.bridge.tabs()).map(({ viewId }) => viewId));
    // The bridge then takes a snapshot, which can fail while the page loads.
    const named = (await this.bridge.call('navigate', { url, newTab: true }).catch(() => undefined))?.viewId;
    if (named && !before.has(named)) return named;
    const isIt = (tab: { viewId: string; url: string }): boolean => !before.has(tab.viewId) && tab.url === url;
    const opened = await poll(async () => (await this.bridge.tabs()).find(isIt), {
      timeoutMs: this.times.callMs,
      intervalMs: NEW_VIEW_POLL_MS,
    });
    if (!opened) throw new Error('Cursor did not open a tab.');
    return opened.viewId;
  }
}

function unsupported(what: string): SurfError {
  return new SurfError('unsupported', `${what} is not possible in Cursor's browser.`, {
    hint: 'It takes only cursor-browser.tab.list and cursor-browser.submit.',
  });
}
