import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { poll } from '../../../base/poll.ts';
import type { Bridge } from './bridge.ts';

const POLL_MS = 25;
/** Where a page keeps the token of the session that has it, and the results of that session's promises. */
const STATE = 'globalThis[Symbol.for("surf.session")]';
/** The words by which callers know, as they do from Chrome, that a script did not run and may be tried again. */
const NO_CONTEXT = 'Cannot find context with specified id';

const reportSchema = z.object({
  status: z.enum(['returned', 'threw', 'pending', 'elsewhere']),
  value: z.unknown().optional(),
  url: z.string(),
  /** When the document began to load, which tells it from the view's other documents. */
  origin: z.number(),
});
type Report = z.infer<typeof reportSchema>;
export type Evaluation = Pick<Report, 'status' | 'value'>;

interface Document {
  id: number;
  token: string;
  origin: number;
}

/** A script that runs `body`, which returns an `Evaluation`, only where `condition` holds. It never gives a promise. */
const scriptOf = (condition: string, body: string): string => `JSON.stringify({
  ...(() => {
    if (!(${condition})) return { status: 'elsewhere' };
    try { ${body} } catch (error) { return { status: 'threw', value: String(error?.stack ?? error) }; }
  })(),
  url: location.href,
  origin: performance.timeOrigin,
})`;

const collect = (call: number): string => `
  const { results } = ${STATE}, result = results[${call}];
  if (result.status !== 'pending') delete results[${call}];
  return result;`;

/** Cursor may not wait for a promise, so its result is left in the page and collected by later scripts. */
const start = (call: number, expression: string): string => `
  const value = (${expression}), { results } = ${STATE};
  if (!value?.then) return { status: 'returned', value };
  value.then(
    (value) => (results[${call}] = { status: 'returned', value }),
    (error) => (results[${call}] = { status: 'threw', value: String(error?.stack ?? error) }),
  );
  return (results[${call}] = { status: 'pending' });`;

interface SessionEvents {
  onUrl(url: string): void;
  /** The view has closed, or a script's outcome is unknown, so that nothing may be repeated in this session. */
  onLost(): void;
}

/**
 * Runs scripts in one of Cursor's views, and never in another. The bridge runs a script in the first visible view if
 * its own has closed, and a page does not know its view's id. So a session first leaves a random token in the document,
 * which it trusts only if the bridge's reply names the right view. Every later script checks the token before it acts.
 * A new session replaces the token, which also stops any script of the last one that is still on its way.
 */
export class ViewSession {
  /** Scripts for each document. They run when it is first used, since the bridge cannot run them as it loads. */
  readonly scripts = new Map<string, string>();
  private document: Document | undefined;
  private count = 0;
  private hasEnded = false;

  constructor(
    private readonly bridge: Bridge,
    private readonly viewId: () => string | undefined,
    private readonly callMs: number,
    private readonly events: SessionEvents,
  ) {}

  end(): void {
    this.hasEnded = true;
  }

  /** The id of the current document. Between two documents, it waits for the next. */
  async context(): Promise<number> {
    this.document ??= await poll(() => this.claimDocument(), { timeoutMs: this.callMs, intervalMs: POLL_MS });
    if (!this.document) throw new Error(NO_CONTEXT);
    return this.document.id;
  }

  /** Evaluates at most once: in the document `contextId` or, without that, in the current one. */
  async evaluate(expression: string, contextId?: number): Promise<Evaluation> {
    const id = contextId ?? (await this.context());
    if (this.document?.id !== id) throw new Error(NO_CONTEXT);
    const [isOurs, call] = [`${STATE}?.token === '${this.document.token}'`, ++this.count];
    const first = await this.run(isOurs, start(call, expression));
    if (first?.status === 'elsewhere') {
      this.document = undefined;
      if (contextId === undefined) return this.evaluate(expression);
      throw new Error(NO_CONTEXT);
    }
    const isSettled = (report?: Report): boolean => report?.status !== 'pending';
    const last = isSettled(first)
      ? first
      : await poll(() => this.run(isOurs, collect(call)), {
          timeoutMs: this.callMs,
          intervalMs: (attempts) => Math.min(attempts, 10) * POLL_MS,
          until: isSettled,
        });
    if (last?.status === 'returned' || last?.status === 'threw') return last;
    return this.lose("Cursor's bridge did not say how a script ended.");
  }

  /** Loads a page, and gives the reason if it fails. `browser_navigate` would load it in another view if this had closed. */
  async navigate(url: string): Promise<string | undefined> {
    await this.evaluate(`location.assign(${JSON.stringify(url)})`);
    const left = this.document?.origin;
    this.document = undefined;
    const isNew = (seen?: Report): boolean => !!seen && seen.origin !== left;
    const seen = await poll(() => this.peek(), { timeoutMs: this.callMs, intervalMs: 2 * POLL_MS, until: isNew });
    if (!isNew(seen)) return 'net::ERR_TIMED_OUT';
    return seen!.url.startsWith('chrome-error:') ? 'net::ERR_FAILED' : undefined;
  }

  /** Reads which document the view shows. This changes nothing, so it is harmless in another view. */
  private peek(): Promise<Report | undefined> {
    return this.run('true', `return { status: 'returned' };`);
  }

  private async claimDocument(): Promise<Document | undefined> {
    const seen = await this.peek();
    if (!seen) return undefined;
    const token = randomUUID();
    const claim = `${STATE} = { token: '${token}', results: {} };\n${[...this.scripts.values()].join(';\n')};
      return { status: 'returned' };`;
    const claimed = await this.run(`performance.timeOrigin === ${seen.origin}`, claim);
    if (claimed?.status === 'threw') throw new Error(`surf's script failed in the page: ${String(claimed.value)}`);
    return claimed?.status === 'returned' ? { id: ++this.count, token, origin: seen.origin } : undefined;
  }

  /** Runs one script. Undefined if the page gave no result, as between two documents. */
  private async run(condition: string, body: string): Promise<Report | undefined> {
    const viewId = this.viewId();
    if (this.hasEnded || !viewId) throw new Error('The tab has gone.');
    const reply = await this.bridge
      .call('evaluate', { viewId, script: scriptOf(condition, body) })
      .catch(() => this.bridge.checkHealth().catch(() => this.lose("Cursor's bridge has gone.")));
    if (!reply) return undefined;
    if (reply.viewId !== viewId) this.lose('The tab has gone.');
    const report = reportIn(reply.text);
    if (report) this.events.onUrl(report.url);
    return report;
  }

  private lose(why: string): never {
    this.events.onLost();
    throw new Error(why);
  }
}

/** The bridge gives a script's value as JSON, and that value is itself JSON. */
function reportIn(text: string): Report | undefined {
  try {
    return reportSchema.parse(JSON.parse(JSON.parse(text) as string));
  } catch {
    return undefined;
  }
}
