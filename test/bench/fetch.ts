import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cleanEnv, DIST } from '../support/cli.ts';
import { f1Of, hasArticles, readArticles, type Article } from '../web/articles.ts';
import { shapes } from '../web/shapes.ts';
import { inTurns, ratio, timeNode, type Figure } from './measure.ts';

// The saved pages name real hosts, which these flags keep surf from asking.
const SURF = [join(DIST, 'cli.cjs'), 'fetch', '--allow-private', '--no-browser', '--no-public-endpoints'];
const PLAIN = [join(import.meta.dirname, 'readability.cjs')];
const TARGET_F1 = 0.96;

interface Bench {
  /** Serves a page, and gives its address. */
  serve: (html: string) => string;
  env: Record<string, string>;
}

async function accuracy(articles: Article[], { serve, env }: Bench): Promise<Figure[]> {
  const options = { env: { ...cleanEnv, ...env }, maxBuffer: Infinity };
  const printed = async (args: string[]) => (await promisify(execFile)(process.execPath, args, options)).stdout;
  const urls = articles.map(({ html }) => serve(html));
  const plain: string[] = JSON.parse(await printed([...PLAIN, ...urls]));
  const ours: string[] = [];
  for (const url of urls) ours.push(await printed([...SURF, '--format', 'text', url]));

  function figure(name: string, counts: (article: Article) => boolean): Figure {
    const score = (texts: string[]) => f1Of(articles.map((one, at) => ({ ...one, text: texts[at]! })).filter(counts));
    return {
      measure: `F1 on ${articles.filter(counts).length} ${name}`,
      value: score(ours).toFixed(3),
      baseline: `${score(plain).toFixed(3)} (Readability)`,
      target: `≥ ${TARGET_F1}`,
      holds: score(ours) >= TARGET_F1,
    };
  }
  return [figure('articles', () => true), figure('of them, held out from tuning', ({ isHeldOut }) => isHeldOut)];
}

async function speed(articles: Article[], { serve, env }: Bench): Promise<Figure[]> {
  async function compare(measure: string, runs: number, pages: Article[]): Promise<Figure> {
    const urls = pages.map(({ html }) => serve(html));
    const { surf, plain } = await inTurns(runs, {
      surf: () => timeNode([...SURF, ...urls], env),
      plain: () => timeNode([...PLAIN, ...urls]),
    });
    return ratio(measure, surf, plain, 'Readability on jsdom', 0.5);
  }
  const middling = articles.toSorted((one, other) => one.html.length - other.html.length)[articles.length >> 1]!;
  return [
    await compare('`fetch` of one article, of median size', 21, [middling]),
    await compare('`fetch` of 100 articles', 3, [...articles, ...articles].slice(0, 100)),
  ];
}

async function growth({ serve, env }: Bench): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, pageOf] of Object.entries(shapes)) {
    const timer = (url: string) => () => timeNode([...SURF, url], env);
    const { small, large } = await inTurns(3, {
      small: timer(serve(pageOf(2000))),
      large: timer(serve(pageOf(20_000))),
    });
    figures.push(ratio(`\`fetch\` of ${name}, 20,000 parts`, large, small, '2,000 parts', 12));
  }
  return figures;
}

/** `surf fetch` as a whole process, against a server on loopback. */
export async function fetching(): Promise<Figure[]> {
  const pages: Buffer[] = [];
  await using server = createServer((request, response) => {
    response.setHeader('content-type', 'text/html; charset=utf-8').end(pages[Number(request.url!.slice(1))]);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const home = mkdtempSync(join(tmpdir(), 'surf-test-'));
  using _ = { [Symbol.dispose]: () => rmSync(home, { recursive: true }) };
  const bench: Bench = {
    serve: (html) => `http://127.0.0.1:${(server.address() as AddressInfo).port}/${pages.push(Buffer.from(html)) - 1}`,
    env: { SURF_HOME: home },
  };
  if (!hasArticles) {
    const skipped = {
      measure: 'F1 and time on articles',
      value: 'no ../shared/articles',
      target: '',
      holds: undefined,
    };
    return [skipped, ...(await growth(bench))];
  }
  const articles = readArticles();
  return [...(await accuracy(articles, bench)), ...(await speed(articles, bench)), ...(await growth(bench))];
}
