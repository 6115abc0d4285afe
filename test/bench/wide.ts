import { startWeb } from '../browser/web.ts';
import { listening } from '../support/remote.ts';
import { benchWorld, median, type Figure } from './measure.ts';
import { features, PAUSED_SITE, type Feature, type Trial } from './wide-features.ts';
import { INTERFACES, interfacesOf, type InterfaceName } from './wide-interfaces.ts';

/** Only the features whose name has this word: BENCH_ROWS=batch. */
const WORD = process.env.BENCH_ROWS ?? '';
const [MOST_RUNS, ENOUGH_MS, SLOW_MS] = [5, 250, 700];

/** The median of a few runs. The first only warms up, unless it is so slow that this cannot matter. */
async function medianOf(run: () => Promise<number>): Promise<number> {
  const first = await run();
  if (first > SLOW_MS) return first;
  const times: number[] = [];
  while (times.length < MOST_RUNS && times.reduce((sum, time) => sum + time, 0) < ENOUGH_MS) times.push(await run());
  return median(times);
}

const figure = (value: number): string => value.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 });
const sizesOf = ({ sizes, unit }: Feature): string => (sizes ? `${sizes.map(figure).join(' / ')} ${unit}` : '');

/** Every feature through every interface, on a small input and a large one. It prints its own table, in Markdown. */
export async function wide(): Promise<Figure[]> {
  const chosen = features.filter(({ name }) => name.toLowerCase().includes(WORD.toLowerCase()));
  if (chosen.length === 0) throw new Error(`No feature has "${WORD}" in its name.`);
  await using world = await benchWorld({ env: listening });
  await using interfaces = await interfacesOf(world);
  const web = await startWeb();
  using _ = { [Symbol.dispose]: () => web.close() };
  await world.call('account', { action: 'pause', provider: PAUSED_SITE });

  async function timeOnce({ name }: Feature, { command, input, expects }: Trial, via: InterfaceName): Promise<number> {
    const given = typeof input === 'function' ? input(via) : input;
    const start = performance.now();
    const output = await interfaces[via](command, given).catch((cause: unknown) => {
      throw new Error(`${name} failed through ${via}.`, { cause });
    });
    const tookMs = performance.now() - start;
    if (!expects.test(output)) throw new Error(`${name}, through ${via}, lacks ${expects}: ${output.slice(0, 2000)}`);
    return tookMs;
  }

  const rows = chosen.map((feature) => ({ feature, cells: INTERFACES.map((): string[] => []) }));
  // All the small inputs come first, since the large ones leave the store full.
  for (const pass of [0, 1])
    for (const { feature, cells } of rows) {
      const size = (feature.sizes ?? [1])[pass];
      if (size === undefined) continue;
      const trial = await feature.prepare(size, { world, web });
      for (const [column, via] of INTERFACES.entries())
        if (!feature.lackedBy?.includes(via))
          cells[column]!.push(figure(await medianOf(() => timeOnce(feature, trial, via))));
      console.error(`  ${feature.name}, ${size}: ${cells.map((cell) => cell.at(-1) ?? '–').join('  ')}`);
    }

  const header = ['Feature', 'Small / large', ...INTERFACES];
  const body = rows.map(({ feature, cells }) => [
    feature.name,
    sizesOf(feature),
    ...cells.map((cell) => cell.join(' / ') || '–'),
  ]);
  for (const line of [header, header.map(() => '---'), ...body]) console.log(`| ${line.join(' | ')} |`);
  return [];
}
