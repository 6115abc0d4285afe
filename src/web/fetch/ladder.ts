import type { Source } from '../../contract/web/fetch.ts';
import { offeredMarkdown, readDirectly, readOffered } from './direct.ts';
import type { BrowserPlan, FetchOptions } from './options.ts';
import { failedReading, type Obstacle, type Reading } from './reading.ts';
import type { RenderOptions } from './render.ts';

/** The obstacles that each later rung can get past. A wall is for the user's own browser, or for a person. */
const passes: Record<RenderOptions['session'] | 'reader' | 'archive', Obstacle[]> = {
  reader: ['scripts', 'refusal', 'wall', 'outage'],
  archive: ['refusal', 'wall', 'missing', 'outage'],
  isolated: ['scripts', 'refusal'],
  user: ['scripts', 'refusal', 'wall', 'missing'],
  interactive: ['scripts', 'refusal', 'wall'],
};

/** One address's way up the rungs, from the cheapest, until one gives the whole page. */
export class Ladder {
  readonly attempts: (Reading & { at: string })[] = [];
  readonly warnings: string[] = [];
  /** The browsers that loaded the page. */
  readonly sessionsUsed: RenderOptions['session'][] = [];

  constructor(
    private readonly url: URL,
    private readonly options: FetchOptions,
    private readonly plan: BrowserPlan,
  ) {}

  /** The whole page if a rung gave it, or else a part, or else the reason why there is neither. */
  async climb(): Promise<Reading> {
    if (this.plan.mode === 'required') return this.inBrowser(this.plan.sessions[0]!);
    let page = await this.directly();
    for (const party of ['reader', 'archive'] as const) {
      const copy = page.obstacle && passes[party].includes(page.obstacle) && (await this.fromThirdParty(party));
      if (copy) return copy;
    }
    for (const session of this.plan.sessions) {
      if (!page.obstacle || !passes[session].includes(page.obstacle)) continue;
      const drawn = await this.inBrowser(session);
      // A browser that did not load the page says nothing about it, and one that drew nothing must not lose a part.
      const isNews = this.sessionsUsed.includes(session) && (page.error || drawn.error?.code !== 'no_content');
      if (isNews) page = drawn;
      else if (page.verdict === 'browser_required' || (page.error && session !== 'isolated'))
        page = { ...page, error: drawn.error };
      else this.warnings.push(`The browser did not help: ${drawn.reason}`);
    }
    return page;
  }

  private async attempt(source: Source, address: string, read: () => Promise<Reading | Reading[]>): Promise<Reading> {
    const at = new Date().toISOString();
    const readings = await read().catch((error: unknown) => {
      this.options.signal?.throwIfAborted();
      return failedReading(source, address, error);
    });
    this.attempts.push(...[readings].flat().map((reading) => ({ ...reading, at })));
    return this.attempts.at(-1)!;
  }

  private async directly(): Promise<Reading> {
    const { url, options } = this;
    const page = await this.attempt('fetch', url.href, () => readDirectly(url, options));
    const address = page.obstacle !== 'wall' && offeredMarkdown(page, options);
    if (!address) return page;
    const offered = await this.attempt('public_endpoint', address, () => readOffered(page, address, options));
    if (!offered.error) return { ...offered, url: page.url };
    return offered.status === 429 && page.obstacle ? offered : page;
  }

  private async fromThirdParty(party: 'reader' | 'archive'): Promise<Reading | undefined> {
    const { url, options } = this;
    const isReader = party === 'reader';
    if (!(isReader ? options.allow_third_party_reader && !options.selector : options.allow_archive)) return undefined;
    const { readThroughReader, readFromArchive } = await import('./third-parties.ts');
    const copy = await this.attempt(isReader ? 'third_party_reader' : 'archive', url.href, () =>
      (isReader ? readThroughReader : readFromArchive)(url, options),
    );
    if (!copy.obstacle) return copy;
    this.warnings.push(`The ${party} did not help: ${copy.error ? `[${copy.error.code}] ` : ''}${copy.reason}`);
    return undefined;
  }

  private async inBrowser(session: RenderOptions['session']): Promise<Reading> {
    const { url, options } = this;
    const { readInBrowser } = await import('./browser.ts');
    const render: FetchOptions['render'] =
      options.render &&
      (async (...args) => {
        const rendered = await options.render!(...args);
        this.sessionsUsed.push(session);
        return rendered;
      });
    return this.attempt(session === 'isolated' ? 'browser' : 'browser_user', url.href, () =>
      readInBrowser(url, session, { ...options, render }),
    );
  }
}
