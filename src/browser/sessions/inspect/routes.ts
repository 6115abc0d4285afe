import type { Request, Route } from 'playwright-core';
import { SurfError } from '../../../base/errors.ts';
import type { RouteView } from '../../../contract/page/routes.ts';
import { perTab, type CommandTab } from '../command-tab.ts';

const MAX_RULES = 100;

export interface Rule {
  pattern: string;
  method: string | null;
  /** A mock's reply. A rule without one blocks. */
  reply?: { status: number; headers: Record<string, string>; body: Buffer };
}

/** Whether an address has the parts of a pattern, in order. `*` stands for anything. */
export function matchesPattern(url: string, pattern: string): boolean {
  let at = 0;
  return pattern.split('*').every((part) => (at = url.indexOf(part, at)) >= 0 && (at += part.length) >= 0);
}

/** A tab's rules for blocking and mocking requests. They end with our session on the tab. */
class Routes {
  /** The address that a `go` is loading. */
  goingTo: string | undefined;
  private rules: (Rule & { id: string; hits: number })[] = [];
  private count = 0;
  private stops: ((request: Request) => boolean) | undefined;
  private isOn = false;

  constructor(private readonly tab: CommandTab) {}

  get views(): RouteView[] {
    return this.rules.map(({ id, pattern, method, reply, hits }) => {
      return { id, action: reply ? 'mock' : 'block', pattern, method, status: reply?.status ?? null, hits };
    });
  }

  /** Adds a rule, in place of any for the same pattern and method. */
  async add(rule: Rule): Promise<void> {
    const others = this.rules.filter(({ pattern, method }) => pattern !== rule.pattern || method !== rule.method);
    if (others.length >= MAX_RULES)
      throw new SurfError('bad_usage', `A tab has at most ${MAX_RULES} blocks and mocks.`, {
        hint: 'Remove some: surf network.unroute',
      });
    await this.replaceRules([...others, { ...rule, id: `route-${++this.count}`, hits: 0 }]);
    await this.tab.remember({ hasRules: true });
  }

  /** Removes the rules with this id or pattern, or else all. */
  async remove(name?: string): Promise<void> {
    await this.replaceRules(
      this.rules.filter(({ id, pattern }) => name !== undefined && id !== name && pattern !== name),
    );
    if (this.tab.memory.hasRules && this.rules.length === 0) await this.tab.remember({ hasRules: false });
  }

  /** Blocks the requests that `stops` picks, whatever the rules say, until `run` ends. */
  async whileBlocking<Result>(stops: (request: Request) => boolean, run: () => Promise<Result>): Promise<Result> {
    this.stops = stops;
    try {
      await this.replaceRules(this.rules);
      return await run();
    } finally {
      this.stops = undefined;
      await this.tab.unlessDialog(this.replaceRules(this.rules));
    }
  }

  private async replaceRules(rules: Routes['rules']): Promise<void> {
    const isOn = rules.length > 0 || !!this.stops;
    this.rules = rules;
    if (this.isOn === isOn) return;
    this.isOn = isOn;
    const { page } = this.tab;
    await (isOn ? page.route('**/*', this.answer) : page.unroute('**/*', this.answer));
    // A service worker would answer, or ask the server, out of our sight.
    await this.tab.send('Network.setBypassServiceWorker', { bypass: isOn });
  }

  /**
   * Whether a mock may answer. A mocked page would run as its origin without a policy's guard having seen the request,
   * so only an origin that has been checked gets one: the tab's own, or the one that `go` was given.
   */
  private mayMock(request: Request): boolean {
    const checked = [this.tab.page.url(), this.goingTo ?? ''].map((url) => URL.parse(url)?.origin);
    return !request.isNavigationRequest() || checked.includes(new URL(request.url()).origin);
  }

  private readonly answer = async (route: Route): Promise<void> => {
    const request = route.request();
    if (this.stops?.(request)) return route.abort('aborted').catch(() => {});
    const rule = this.rules.findLast(
      ({ pattern, method }) =>
        (method ?? request.method()) === request.method() && matchesPattern(request.url(), pattern),
    );
    if (rule) rule.hits++;
    const reply = rule?.reply && this.mayMock(request) && rule.reply;
    const answered = !rule ? route.continue() : reply ? route.fulfill(reply) : route.abort('blockedbyclient');
    // The page may have given the request up.
    await answered.catch(() => {});
  };
}

export const routesOf = perTab((tab) => new Routes(tab));
