import type { Drawing } from '../injected/tools/read/drawing.ts';
import type { PageRequests } from './page-requests.ts';

/** A page with this much text has content. One with less may be a shell that has yet to be filled. */
const CONTENT_CHARS = 400;
/** A timer counts only if it is due this soon after its document's start. Later ones poll, or keep a session alive. */
const TIMERS_MS = 6000;
/** The most quiet that passes between two looks. A page that is slow to answer is busy, and not quiet. */
const MAX_QUIET_STEP_MS = 200;

const TIMERS = `globalThis[Symbol.for('surf timers')]`;
/** A script for each document, which notes the timers that are set. CDP has no way to list them. */
export const NOTE_TIMERS = `{
  const end = performance.now() + ${TIMERS_MS};
  const due = (${TIMERS} = new Map());
  const after = (name, note) => (globalThis[name] = new Proxy(globalThis[name], {
    apply(call, self, args) { const id = Reflect.apply(call, self, args); note(id, ...args); return id; },
  }));
  after('setTimeout', (id, _, ms) => ms > 0 && performance.now() + +ms < end && due.set(id, performance.now() + +ms));
  after('setInterval', (id, _, ms) => performance.now() + +ms < end && due.set(id, end));
  for (const name of ['clearTimeout', 'clearInterval']) after(name, (_, id) => due.delete(id));
}`;
/** An expression for whether such a timer is yet to run, or has only just run. */
export const HAS_TIMER = `[...${TIMERS}.values()].some((at) => at + 100 > performance.now())`;

interface Patience {
  /** How long the page must have been quiet. */
  quietMs: number;
  /** The same, while it has a timer set. */
  timerMs: number;
  /** How long one request can hold it up. One that takes longer may be a long poll. */
  requestMs: number;
  /** How long it may keep on changing. */
  mostMs: number;
}

/** The less a page shows, the longer it is given. */
function patienceFor({ chars, hasPlaceholder, hasScripts }: Drawing): Patience {
  const hasContent = chars >= CONTENT_CHARS;
  if (!hasScripts) return { quietMs: 0, timerMs: 0, requestMs: 2000, mostMs: 2000 };
  if (hasContent && !hasPlaceholder) return { quietMs: 250, timerMs: 1000, requestMs: 2500, mostMs: 5000 };
  if (!hasContent && (hasPlaceholder || chars === 0))
    return { quietMs: 3000, timerMs: Infinity, requestMs: Infinity, mostMs: Infinity };
  return { quietMs: 700, timerMs: 4000, requestMs: 8000, mostMs: 10_000 };
}

const phaseOf = ({ isParsed, hasPlaceholder, chars }: Drawing): string =>
  [isParsed, hasPlaceholder, chars > 0, chars >= CONTENT_CHARS].join();

/** Decides, from repeated looks at one document, when it has drawn its content. */
export class Settling {
  private last: Drawing | undefined;
  private lookedAt = 0;
  private quietMs = 0;
  /** When the page was parsed, got its content, or lost its placeholder. */
  private phaseAt = 0;

  constructor(
    private readonly requests: Pick<PageRequests, 'changedAt' | 'hasPending'>,
    private readonly hasTimer: () => Promise<boolean>,
  ) {}

  async isDrawn(page: Drawing): Promise<boolean> {
    const { last, requests } = this;
    const now = performance.now();
    const isNewPhase = !last || phaseOf(last) !== phaseOf(page);
    if (isNewPhase) this.phaseAt = now;
    const hasChanged = isNewPhase || page.chars > last.chars || requests.changedAt > this.lookedAt;
    this.quietMs = hasChanged ? 0 : this.quietMs + Math.min(now - this.lookedAt, MAX_QUIET_STEP_MS);
    this.lookedAt = now;
    this.last = page;
    if (!page.isParsed) return false;
    const { quietMs, timerMs, requestMs, mostMs } = patienceFor(page);
    if (now - this.phaseAt > mostMs) return true;
    const isQuietFor = (ms: number): boolean =>
      this.quietMs >= ms && requests.changedAt <= now && !requests.hasPending(requestMs);
    return isQuietFor(quietMs) && isQuietFor((await this.hasTimer()) ? timerMs : quietMs);
  }
}
