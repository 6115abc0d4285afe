import type { Source } from '../../contract/web/fetch.ts';
import { offeredMarkdown, readDirectly, readOffered } from './direct.ts';
import { endpointFor, type Match } from './endpoints/rows.ts';
import type { BrowserPlan, FetchOptions } from './options.ts';
import { isVideoPage } from './page-signs.ts';
import { failedReading, type Obstacle, type Reading } from './reading.ts';
import type { RenderOptions } from './render.ts';

/** The obstacles that each later rung can get past. A wall is for the user's own browser, or for a person. */
const passes: Record<RenderOptions['session'] | 'reader' | 'archive', Obstacle[]> = {
  reader: ['scripts', 'refusal', 'wall', 'outage'],
  archive: ['refusal', 'wall', 'missing', 'outage'],
  isolated: ['scripts', 'refusal'],
  user: ['scripts', 'refusal', 'wall', 'missing', 'outage'],
  interactive: ['scripts', 'refusal', 'wall', 'outage'],
};

/** Whether an endpoint's reading ends the fetch: it is the whole page, or a 429, which no other rung may get round. */
const isLast = ({ obstacle, status }: Reading): boolean => !obstacle || status === 429;
const isReadable = ({ content, obstacle }: Reading): boolean => !!content && (!obstacle || obstacle === 'scripts');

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
    const { public_endpoints, selector } = this.options;
    const usesEndpoints = public_endpoints !== false && !selector;
    const match = usesEndpoints ? endpointFor(this.url) : undefined;
    const { isSummary, mark } = match?.endpoint ?? {};

    let data = match && !isSummary && !mark ? await this.fromEndpoint(match) : undefined;
    if (data && isLast(data)) return data;
    const direct = await this.directly();
    if (match && mark?.test(direct.markup ?? '')) data = await this.fromEndpoint(match);
    else if (usesEndpoints && isReadable(direct) && isVideoPage(direct.content!, direct.markup ?? ''))
      data = await this.asVideo(direct);
    if (data && isLast(data)) return data;

    const page = await this.pastObstacle(direct);
    if (!page.error || page.obstacle === 'limit') return page;
    if (match && isSummary && page.obstacle !== 'missing') data = await this.fromEndpoint(match);
    if (!data || data.error) return page;
    this.warnings.push(`This is only a part, since the page itself could not be read: ${page.reason}`);
    return { ...data, verdict: 'weak_ok' };
  }

  /** Tries the rungs that are allowed, and that can get past what stopped the direct request. */
  private async pastObstacle(direct: Reading): Promise<Reading> {
    let page = direct;
    for (const party of ['reader', 'archive'] as const) {
      const copy = page.obstacle && passes[party].includes(page.obstacle) && (await this.fromThirdParty(party));
      if (copy) return copy;
    }
    for (const session of this.plan.sessions) {
      if (!page.obstacle || !passes[session].includes(page.obstacle)) continue;
      const drawn = await this.inBrowser(session);
      if (drawn.error?.code === 'private_network' || drawn.error?.code === 'response_too_large') return drawn;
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

  private async fromEndpoint(match: Match): Promise<Reading> {
    const video = match.endpoint.isVideo ? await this.asVideo() : undefined;
    if (video && isLast(video)) return video;
    if (video) this.warnings.push(video.reason);
    const { readEndpoint } = await import('./read-endpoint.ts');
    const data = await this.attempt('public_endpoint', match.url, () => readEndpoint(this.url, match, this.options));
    return { ...data, url: this.url.href };
  }

  private async asVideo(page?: Reading): Promise<Reading> {
    const url = page ? new URL(page.url) : this.url;
    const { readVideo } = await import('./video.ts');
    return this.attempt('public_endpoint', url.href, () => readVideo(url, this.options, page?.content));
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
