import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { table } from '../../src/contract/text.ts';
import type { RoundView } from '../../src/contract/rounds/views.ts';
import { withTimeout } from '../../src/base/time.ts';
import { benchWorld } from '../bench/measure.ts';
import type { World } from '../support/world.ts';
import { gauges, WITH_SCALES, processIds } from './gauges.ts';

const READINGS = 10;
const CALLERS = 3;
const ROUND_LIMIT_MS = 180_000;
/** Closed connections and queues take a moment to go. */
const REST_MS = 3000;

const { values } = parseArgs({
  options: { rounds: { type: 'string', default: '5000' }, link: { type: 'string', default: 'cdp' } },
});
const { link } = values;
if (link !== 'cdp' && link !== 'extension') throw new Error(`--link is cdp or extension, not "${link}".`);

async function soak(rounds: number, link: World['link']): Promise<boolean> {
  await using world = await benchWorld({ link, env: { NODE_OPTIONS: WITH_SCALES } });
  const processes = processIds(world);
  const failures: string[] = [];
  let asked = 0;

  /** Of every ten: a follow-up, one on another site, one that writes its answer to a file, and one that is cancelled. */
  async function round(number: number, previous?: RoundView): Promise<RoundView> {
    const prompt = `Soak ${number}.`;
    const kind = number % 10;
    const input = [{}, { provider: 'claude' }, { output: join(world.folder, 'answer.md') }][kind];
    // The one to be cancelled gets no answer, which might otherwise come first.
    if (kind === 3) world.site.script(prompt, { steps: [{ kind: 'pause', until: ROUND_LIMIT_MS }] });
    const isFollowUp = kind === 0 && previous?.state === 'captured';
    const id = isFollowUp
      ? (await world.call('follow', { id: previous.id, prompt })).id
      : await world.ask(prompt, input);
    if (kind === 3) await sleep(number % 700).then(() => world.call('cancel', { id }));
    const ended = await world.ended(id);
    if (kind !== 3 && ended.response !== `You said: ${prompt}`) failures.push(`${prompt} ${ended.error?.code}`);
    return ended;
  }

  const readings: { asked: number; values: number[] }[] = [];
  while (asked < rounds) {
    const until = Math.min(rounds, asked + Math.ceil(rounds / READINGS));
    const caller = async () => {
      let previous: RoundView | undefined;
      while (asked < until) previous = await withTimeout(ROUND_LIMIT_MS, 'A round', round(++asked, previous));
    };
    await Promise.all(Array.from({ length: CALLERS }, caller));
    await sleep(REST_MS).then(() => world.call('reap'));
    const values: number[] = [];
    for (const gauge of gauges) values.push(await gauge.read(world));
    readings.push({ asked, values });
    console.error(`${asked}: ${values.map((value) => +value.toFixed(1)).join(' ')}`);
  }

  const rows = gauges.map(({ name, slack }, column) => {
    const series = readings.map(({ values }) => values[column]!);
    return [
      series.at(-1)! <= series[0]! + slack ? 'ok' : 'GREW',
      name,
      ...series.map((value) => `${+value.toFixed(1)}`),
    ];
  });
  console.log(table([['', 'AFTER', ...readings.map(({ asked }) => `${asked}`)], ...rows]));
  if (processIds(world) !== processes) failures.push('A process was replaced.');
  console.log(failures.join('\n') || 'Every round that was not cancelled has its answer, and no process was replaced.');
  return failures.length === 0 && rows.every(([verdict]) => verdict === 'ok');
}

process.exit((await soak(Number(values.rounds), link)) ? 0 : 1);
