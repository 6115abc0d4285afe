import { startWeb } from '../browser/web.ts';
import { labelsOf, querySets, scoreQueries, serveSaved } from '../semantic/labelled.ts';
import { hasArticles } from '../web/articles.ts';
import { benchWorld, inTurns, median, ratio, timed, timeSurf, type Figure } from './measure.ts';

const RUNS = 7;
const share = (part: number, whole: number): string => `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`;

/** `semantic.find` with no model: how often it is right, and its time against a `read` of the same page. */
export async function keylessFind(): Promise<Figure[]> {
  if (!hasArticles) return [{ measure: 'semantic.find', value: 'no saved pages', target: '', holds: undefined }];
  await using world = await benchWorld();
  const web = await startWeb();
  using _web = { [Symbol.dispose]: () => web.close() };
  const figures: Figure[] = [];
  for (const set of querySets) {
    const { queries, answerable, rightAtTop, found, confidentlyWrong } = await scoreQueries(world, web, labelsOf(set));
    const wrong = confidentlyWrong.length;
    figures.push(
      {
        measure: `find, ${set} queries: right at the top`,
        value: share(rightAtTop, answerable),
        baseline: `${found} of them found`,
        target: '≥ 85%',
        holds: rightAtTop >= 0.85 * answerable,
      },
      {
        measure: `find, ${set} queries: confidently wrong`,
        value: share(wrong, queries),
        target: '≤ 2%',
        holds: wrong <= 0.02 * queries,
      },
    );
  }

  const { id: tab_id } = await world.call('tab.new', { url: 'about:blank' });
  const inTab = ['--tab-id', `${tab_id}`];
  const pages = [];
  for (const [page, queries] of Object.entries(labelsOf('set-aside'))) {
    const query = Object.keys(queries)[0]!;
    await world.call('go', { tab_id, url: serveSaved(web, page) });
    pages.push(
      await inTurns(RUNS, {
        find: () => timed(() => world.call('semantic.find', { tab_id, query })),
        read: () => timed(() => world.call('read', { tab_id })),
        findProcess: () => timeSurf(world, ['semantic.find', query, ...inTab]),
        readProcess: () => timeSurf(world, ['read', ...inTab]),
      }),
    );
  }
  const typical = (timer: keyof (typeof pages)[0]): number => median(pages.map((times) => times[timer]));
  const worst = pages.toSorted((one, other) => other.find / other.read - one.find / one.read)[0]!;
  return [
    ...figures,
    ratio('find as a process, median page', typical('findProcess'), typical('readProcess'), 'read', 2),
    ratio('find over the socket, median page', typical('find'), typical('read'), 'read', 2),
    ratio('find over the socket, worst page', worst.find, worst.read, 'read', 2),
  ];
}
