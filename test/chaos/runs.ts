import { setTimeout as sleep } from 'node:timers/promises';
import { exchange } from '../../src/client/exchange.ts';
import { build } from '../../src/contract/protocol.ts';
import type { RunResult } from '../../src/contract/workflows/views.ts';
import { withTimeout } from '../../src/base/time.ts';
import { startWeb } from '../browser/web.ts';
import { shortTimes, startWorld, type World } from '../support/world.ts';
import { saveFile, settledRun, startRun } from '../workflows/support.ts';
import { Dice } from './model/dice.ts';

const CALLERS = 4;
const RUNS_A_KILL = 2;
/** An even number: these ask their round as another tool spells it. */
const SPELT_EVERY = 10;
const LOST_AFTER_MS = 240_000;
const caller = { build, settings: {} };
const roles = ['worker', 'worker', 'daemon', 'supervisor', 'redis'] as const;
const windows = [
  'before:step',
  'before:step.finished',
  'after:step.finished',
  'before:step.queued',
  'after:run.started',
  'after:resume',
];

/** The page tells its server of a write before the step can end, so that the record outlives the tab. */
const PAGE = `<script>function write(name) { const note = new XMLHttpRequest(); note.open('POST', '/write?' + name, false); note.send() }</script>
<button onclick="window.write(location.search.slice(1) + '-click')">Write</button>`;

/** Each write's title is its name on the server, so that whoever decides about one can look it up. */
function stepsOf(name: string, page: string, hasRound: boolean, isSpelt: boolean) {
  const script = (part: string) => ({
    name: `${name}-${part}`,
    tool: 'js',
    args: { code: `write('${name}-${part}')` },
  });
  return [
    { tool: 'go', args: { url: `${page}?${name}` } },
    { name: `${name}-click`, tool: 'click', args: { selector: 'button', diff: false } },
    { parallel: [[script('left')], [{ sleep: '300ms' }, script('right')]] },
    ...(isSpelt
      ? [{ tool: 'webgpt.submit', args: { input: `${name}.md`, output: `${name}.answer.md`, create_tab: true } }]
      : []),
    hasRound && !isSpelt
      ? { tool: 'ask', args: { prompt: `Storm ${name}.` }, as: 'answer' }
      : { set: { answer: `Answer ${name}.` } },
    script('last'),
    { yield: '%{answer}' },
  ];
}

function kill(world: World, dice: Dice): void {
  if (dice.below(2) === 0) world.signal(dice.pick(roles), 'SIGKILL');
  else world.sabotage(dice.pick(windows));
}

export interface RunStormOptions {
  runs: number;
  seed: number;
  onProgress?: (done: number) => void;
}

/** Workflow runs of four page writes, every other with a round too, under kills. Judged by the page's server and the site. */
export async function runStorm({ runs, seed, onProgress }: RunStormOptions) {
  const times = { ...shortTimes, SURF_LOCK_SECONDS: '2', SURF_REAP_SECONDS: '1' };
  const [world, web, dice] = [await startWorld({ times }), await startWeb(), new Dice(seed)];
  const written: string[] = [];
  const page = web.page(PAGE);
  web.route('/write', (request, response) => response.end(String(written.push(request.url!.split('?')[1]!))));
  const trials: { name: string; hasRound: boolean; run?: RunResult }[] = [];
  const tally = { kills: 0, parked: 0 };
  // A waiting command starts an engine of which nothing is left.
  world.start(['watch']);

  /** As a person would: lets the tab finish what it was doing, looks at the record, and says which it is. */
  async function seeThrough(id: string, tab_id: number): Promise<RunResult> {
    for (let run = await settledRun(world, id); ;) {
      if (run.error?.code !== 'decision_needed') return run;
      tally.parked++;
      const { number, title } = run.current.find(({ status }) => status === 'unknown')!;
      while (!(await world.call('js', { tab_id, code: 'true' }).catch(() => false))) await sleep(100);
      const word = written.includes(title) ? 'skip' : 'retry';
      // One request, and no repeat: after a lost reply the run is looked at again.
      await exchange(
        world.paths.socket,
        { command: 'resume', input: { id, step: number, [word]: true }, caller },
        () => {},
      );
      run = await settledRun(world, id);
    }
  }

  async function runInTurn(tab_id: number) {
    while (trials.length < runs) {
      const number = trials.length;
      const trial: (typeof trials)[number] = { name: `run${number}`, hasRound: number % 2 === 0 };
      trials.push(trial);
      world.site.script(`Storm ${trial.name}.`, { answer: `Answer ${trial.name}.` });
      if (number % RUNS_A_KILL === 0) {
        tally.kills++;
        setTimeout(() => kill(world, dice), dice.below(1000)).unref();
      }
      const isSpelt = number % SPELT_EVERY === 0;
      if (isSpelt) saveFile(world, `${trial.name}.md`, `Storm ${trial.name}.`);
      const ending = startRun(world, stepsOf(trial.name, page, trial.hasRound, isSpelt), { tab_id }).then((id) =>
        seeThrough(id, tab_id),
      );
      trial.run = await withTimeout(LOST_AFTER_MS, trial.name, ending).catch((error: unknown) => {
        console.log(error);
        return undefined;
      });
      onProgress?.(number + 1);
    }
  }

  try {
    const tabs = await Promise.all(Array.from({ length: CALLERS }, () => world.call('tab.new', { url: page })));
    await Promise.all(tabs.map(({ id }) => runInTurn(id)));
    const counts = trials.flatMap(({ name, hasRound }) => [
      ...['click', 'left', 'right', 'last'].map(
        (part) => [`${name}-${part}`, written.filter((one) => one === `${name}-${part}`).length] as const,
      ),
      ...(hasRound ? [[`${name}-round`, world.sends(`Storm ${name}.`).length] as const] : []),
    ]);
    return {
      ...tally,
      writes: counts.length,
      twice: counts.filter(([, count]) => count > 1).map(([name]) => name),
      missing: counts.filter(([, count]) => count === 0).map(([name]) => name),
      lost: trials
        .filter(({ name, run }) => run?.output !== `Answer ${name}.`)
        .map(({ name, run }) => `${name} ${run?.state} ${run?.error?.message}`),
    };
  } finally {
    web.close();
    await world.stop();
  }
}
