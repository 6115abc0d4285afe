import { parseJson } from '../../../src/base/json-lines.ts';
import type { CommandTab } from '../../../src/browser/sessions/command-tab.ts';
import { networkOf, type Exchange } from '../../../src/browser/sessions/inspect/network-log.ts';
import { visibleUnder } from '../../../src/browser/sessions/provenance.ts';
import { MAX_TRACED_REQUESTS } from '../../../src/contract/page/inspect-limits.ts';
import type { Values } from '../../../src/playbooks/arguments.ts';
import type { TracedRequest } from '../../../src/playbooks/recording.ts';
import {
  hasList,
  isJson,
  isReadMethod,
  isTelemetry,
  tracedBody,
  tracedHeaders,
} from '../../../src/playbooks/requests.ts';
import type { CaptureLog } from './steps.ts';

const ASSET = /^(script|stylesheet|image|font|media|manifest|texttrack|preflight)$/;

const wordsIn = (text: string): Set<string> => new Set(text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu));

/** Notes each request of a tab that may change something and, if the recording asks, keeps its requests as a trace. */
export class TrafficWatcher {
  /** The requests that are under way, each with what had been typed when it began. */
  private readonly pending = new Map<Exchange, Values>();
  private readonly traced = new Map<string, Exchange>();
  private readonly takenIds: Set<string>;

  constructor(
    private readonly capture: CaptureLog,
    private readonly tab: CommandTab,
  ) {
    this.takenIds = new Set(capture.recording.requests.map(({ id }) => id));
    const log = networkOf(tab);
    let last = log.items.at(-1);
    const stopListening = tab.listen(({ method }) => {
      if (method === 'Network.requestWillBeSent' && log.items.at(-1) !== last) this.begin((last = log.items.at(-1)!));
      if (method === 'Network.webSocketFrameSent')
        capture.addOnce({ type: 'note', text: 'The page sent WebSocket messages, which may have changed something.' });
      if (method === 'Page.windowOpen')
        capture.addOnce({ type: 'gap', text: 'The page opened another tab. What was done there is missing.' });
    });
    capture.ended.addEventListener('abort', stopListening);
    void log.follow((exchange) => this.trace(exchange), capture.ended);
  }

  /** Keeps the requests that have not ended, and notes which replies have what the page now shows. */
  async finish(): Promise<void> {
    await networkOf(this.tab).settled();
    for (const exchange of this.pending.keys()) this.trace(exchange);
    if (this.traced.size === 0 || this.tab.dialog || this.capture.leavesOut(this.tab.page.url())) return;
    const shown = [...wordsIn(await this.tab.script(this.tab.page.mainFrame(), 'readText', null, false))];
    const shares = [...this.traced].map(([id, { body }]): [string, number] => {
      const words = wordsIn(body?.toString() ?? '');
      return [id, Math.round((100 * shown.filter((word) => words.has(word)).length) / (shown.length || 1)) / 100];
    });
    this.capture.add({ type: 'shown', shares: Object.fromEntries(shares) });
  }

  private begin(exchange: Exchange): void {
    const { method, url, type } = exchange;
    const { args, info, policies } = this.capture;
    if (!visibleUnder(policies)(exchange)) return;
    if (!isReadMethod(method) && !isTelemetry(exchange))
      this.capture.addOnce({ type: 'write', request: `${method} ${args.url(url.replace(/\?.*/s, ''))}` });
    if (info.network && !ASSET.test(type)) this.pending.set(exchange, args.values);
  }

  private trace(exchange: Exchange): void {
    const { args, info, recording } = this.capture;
    const reply = isJson(exchange) ? parseJson(exchange.body?.toString() ?? '') : undefined;
    args.learnTokensIn(reply);
    const values = this.pending.get(exchange);
    if (!values) return;
    this.pending.delete(exchange);
    if (this.takenIds.size >= MAX_TRACED_REQUESTS)
      return this.capture.addOnce({
        type: 'note',
        text: `The trace has only the first ${MAX_TRACED_REQUESTS} requests.`,
      });
    const { time, method, type, status, mime_type, bytes, duration_ms, request_headers, request_body } = exchange;
    // A new connection to the tab numbers its requests from 1 again.
    const id = this.takenIds.has(exchange.id) ? `${exchange.id}.${this.takenIds.size}` : exchange.id;
    const body = info.include_input_values && request_body;
    const request: TracedRequest = {
      ...({ id, time, method, type, status, mime_type, bytes, duration_ms } as const),
      url: args.url(exchange.url, values),
      headers: tracedHeaders(request_headers, args),
      body: body ? tracedBody(body, request_headers['content-type'] ?? '', args, values) : null,
      has_list: hasList(reply),
    };
    this.takenIds.add(id);
    this.traced.set(id, exchange);
    recording.addRequest(request);
  }
}
