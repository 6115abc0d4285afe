import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Web } from '../browser/web.ts';
import { CAPTURES } from '../support/captures.ts';
import type { World } from '../support/world.ts';
import { ARTICLES } from '../web/articles.ts';

/*
 * Model-labelled queries for the controls of saved pages. Each file in `queries/` maps a page's name to its queries,
 * and each query to its right answers: none, if the page has no such control. An answer is a control's role, the first
 * 30 characters of its name, and its number among the controls that share those. Tune on the `tuning` set alone.
 * docs/semantic.md says who wrote which.
 */

export const querySets = ['tuning', 'set-aside', 'blind'] as const;
type Labels = Record<string, Record<string, string[]>>;

export const labelsOf = (set: (typeof querySets)[number]): Labels =>
  JSON.parse(readFileSync(join(import.meta.dirname, `queries/${set}.json`), 'utf8'));

/** Serves a saved page without its scripts, and returns its address. */
export function serveSaved(web: Web, name: string): string {
  const capture = join(CAPTURES, `${name}.html`);
  const html = existsSync(capture)
    ? readFileSync(capture)
    : gunzipSync(readFileSync(join(ARTICLES, `${name}.html.gz`)));
  const headers = {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'",
  };
  return web.route(`/${name}`, (_, response) => response.writeHead(200, headers).end(html));
}

/** Runs `semantic.find` with no model on each query, and counts the outcomes. */
export async function scoreQueries(world: World, web: Web, labels: Labels) {
  const score = { queries: 0, answerable: 0, rightAtTop: 0, found: 0, confidentlyWrong: [] as string[] };
  const { id: tab_id } = await world.call('tab.new', { url: 'about:blank' });
  for (const [page, queries] of Object.entries(labels)) {
    await world.call('go', { tab_id, url: serveSaved(web, page) });
    const answerOf = new Map<string, string>();
    const counts = new Map<string, number>();
    for (const { ref, role, name } of (await world.call('page.observe', { tab_id, extent: 'controls' })).controls) {
      const key = `${role} "${name.slice(0, 30)}"`;
      counts.set(key, (counts.get(key) ?? 0) + 1);
      answerOf.set(ref, `${key} ${counts.get(key)}`);
    }
    const gone = Object.values(queries).flatMap((answers) =>
      answers.filter((one) => ![...answerOf.values()].includes(one)),
    );
    if (gone.length > 0) throw new Error(`${page} no longer has ${gone.join(', ')}.`);
    for (const [query, answers] of Object.entries(queries)) {
      const { candidate, alternatives } = await world.call('semantic.find', { tab_id, query });
      const isRight = answers.includes(answerOf.get((candidate ?? alternatives[0])?.ref)!);
      score.queries++;
      if (answers.length > 0) score.answerable++;
      if (isRight) score.rightAtTop++;
      if (candidate && isRight) score.found++;
      if (candidate && !isRight) score.confidentlyWrong.push(`${page}: ${query}`);
    }
  }
  await world.call('tab.close', { tab_id });
  return score;
}
