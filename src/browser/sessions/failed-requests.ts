import type { Protocol } from 'devtools-protocol';
import { poll } from '../../base/poll.ts';
import type { FailedRequest } from '../../contract/page/action.ts';
import type { CdpEvent } from '../cdp-types.ts';

const FIRST_ERROR_STATUS = 400;
const POLL_MS = 25;
/** Hosts and paths that take usage and error reports, whose failure a person would never notice. */
const REPORTING_HOST =
  /(^|[.-])(analytics|telemetry|stats|sentry|doubleclick|googletagmanager|segment|mixpanel|amplitude|hotjar|posthog|plausible|datadoghq|nr-data|clarity)[.-]/i;
const REPORTING_END = /\/(analytics|telemetry|metrics|beacon|collect|track(ing)?|pixel|rum|favicon)(\.\w+|\/)?$/i;
const REPORTING_FOLDER = /\/(analytics|telemetry|cdn-cgi)\//i;

export const withoutQuery = (url: string): string => url.replace(/[?#].*/s, '');

interface Watched extends FailedRequest {
  isPage: boolean;
  isSameSite: boolean;
}

function isReporting({ url, method, isSameSite }: Protocol.Network.Request): boolean {
  const { hostname, pathname } = new URL(url);
  if (!isSameSite && REPORTING_HOST.test(hostname)) return true;
  return REPORTING_END.test(pathname) || (method !== 'GET' && REPORTING_FOLDER.test(pathname));
}

const hasFailed = ({ status, error }: Watched): boolean => error !== null || (status ?? 0) >= FIRST_ERROR_STATUS;

/** Finds the failures among the requests that an action sets off: loads of pages and frames, and scripts' requests. */
export class FailedRequests {
  private readonly watched = new Map<string, Watched>();
  /** Once the tab has a new document, requests are that document's and not the action's. */
  private hasLeft = false;
  private readonly openWrites = new Set<Watched>();

  constructor(private readonly mainFrameId: string) {}

  note({ method, params }: CdpEvent): void {
    if (method === 'Network.requestWillBeSent') this.begin(params);
    if (method === 'Page.frameNavigated' && params.frame.id === this.mainFrameId) this.hasLeft = true;
    if (method !== 'Network.responseReceived' && method !== 'Network.loadingFailed') return;
    const request = this.watched.get(params.requestId);
    if (!request) return;
    this.openWrites.delete(request);
    if (method === 'Network.responseReceived') request.status = params.response.status;
    // The page cancels what it no longer needs, and a navigation that turns into a download is cancelled too.
    else if (!params.canceled && !hasFailed(request))
      request.error = params.corsErrorStatus?.corsError ?? (params.errorText || 'blocked');
  }

  /** Waits for the site's answer to each write. One that has none by `time` has failed. */
  async writesAnswered(time: number, signal: AbortSignal): Promise<void> {
    const isOver = (): boolean => this.hasLeft || this.openWrites.size === 0;
    if (await poll(isOver, { timeoutMs: Math.max(0, time - Date.now()), intervalMs: POLL_MS, signal })) return;
    for (const write of this.openWrites) write.error = 'no answer in time';
  }

  /**
   * The failures, and the one that means that the action failed, if any: that of the page, of a write to the site, or
   * any when no request went well. `isPolled` tells the requests that the page also makes unprompted.
   */
  summary(isPolled: (request: FailedRequest) => boolean): {
    failures: FailedRequest[];
    decisive: FailedRequest | undefined;
  } {
    const all = [...this.watched.values()].filter((one) => one.isPage || !isPolled(one));
    // The last try counts, since a page may renew its token and ask again.
    const lastTries = [...new Map(all.map((one) => [`${one.method} ${one.url}`, one])).values()];
    const failed = lastTries.filter(hasFailed);
    const isAlone = lastTries.every((one) => hasFailed(one) || one.status === null);
    // Another site that cannot be reached at all is most often one that an ad blocker stops.
    const isDecisive = ({ isPage, isSameSite, method, status }: Watched): boolean =>
      isPage || (isSameSite && method !== 'GET') || (isAlone && (isSameSite || status !== null));
    const failures = failed.map(({ method, url, status, error }) => ({ method, url, status, error }));
    return { failures, decisive: failures[failed.findIndex(isDecisive)] };
  }

  private begin({ requestId, request, type, frameId }: Protocol.Network.RequestWillBeSentEvent): void {
    const { method, url, isSameSite = false } = request;
    if (!/^https?:/.test(url)) return;
    const isPage = type === 'Document' && frameId === this.mainFrameId;
    const isWanted = type === 'XHR' || type === 'Fetch' || (type === 'Document' && (isSameSite || method !== 'GET'));
    // A redirect has the id of the request that it answers.
    this.openWrites.delete(this.watched.get(requestId)!);
    if (!isPage && !(isWanted && !this.hasLeft && !isReporting(request))) return;
    const watched = { method, url, status: null, error: null, isPage, isSameSite };
    this.watched.set(requestId, watched);
    if ((isPage || isSameSite) && method !== 'GET') this.openWrites.add(watched);
  }
}
