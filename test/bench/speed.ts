import { setTimeout as sleep } from 'node:timers/promises';
import { providerNames } from '../../src/providers/index.ts';
import { installOracle } from '../support/oracle.ts';
import { NEEDS_NODE_24 } from '../support/peers.ts';
import type { World } from '../support/world.ts';
import { benchWorld, inTurns, median, ratio, timeBareNode, timeSurf, type Figure } from './measure.ts';

/** So that closing the last run's tab is not charged to the next. */
export const REST_MS = 400;

/** From the start to the site having the prompt, plus from its last token to the exit. */
export async function overhead(world: World, run: () => Promise<unknown>) {
  await sleep(REST_MS);
  const [sends, start] = [world.site.ledger.length, Date.now()];
  await run();
  const exit = Date.now();
  const { receivedAt, endedAt } = world.site.ledger[sends]!;
  return receivedAt - start + (exit - endedAt!);
}

/** A new background tab, from asking for it to its load event. */
export async function openPage(world: World) {
  await sleep(REST_MS);
  const cdp = await world.person.cdp();
  const start = performance.now();
  const targetId = await world.person.open('https://chatgpt.com/', true);
  const { sessionId } = await cdp.call('Target.attachToTarget', { targetId, flatten: true });
  const expression = `location.host && new Promise((done) => document.readyState === 'complete' ? done(true) : onload = () => done(true))`;
  while (
    !(await cdp.call('Runtime.evaluate', { expression, awaitPromise: true }, sessionId).catch(() => undefined))?.result
      .value
  );
  const elapsed = performance.now() - start;
  await world.person.close({ targetId });
  return elapsed;
}

export async function roundOverhead(): Promise<Figure[]> {
  // Classic is the only front end that oracle knows.
  await using world = await benchWorld({ conditions: { skin: 'classic' } });
  // It would take the usual answer, which repeats the prompt, for its own message.
  world.site.script('', { answer: 'Seven is one, since nothing divides it but itself and one.' });
  const { round, node, page } = await inTurns(21, {
    page: () => openPage(world),
    round: () => overhead(world, () => timeSurf(world, ['ask', 'Name a prime.'])),
    node: () => sleep(REST_MS).then(timeBareNode),
  });
  const floor = ratio('round overhead', round, page + node, 'page over raw CDP + node', 2);
  const oracle = installOracle();
  if (!oracle)
    return [
      floor,
      { measure: 'round overhead', value: floor.value, baseline: NEEDS_NODE_24, target: '≤ 0.04×', holds: undefined },
    ];

  const theirs: number[] = [];
  for (let run = 0; run < 3; run++)
    theirs.push(await overhead(world, () => oracle(world, `Name prime number ${run}, and say why it is one.`)));
  return [floor, ratio('round overhead', round, median(theirs), 'oracle', 1 / 25)];
}

export async function extensionOverhead(): Promise<Figure[]> {
  await using direct = await benchWorld();
  await using extended = await benchWorld({ link: 'extension' });
  const round = (world: World) => () => overhead(world, () => timeSurf(world, ['ask', 'Name a prime.']));
  const { cdp, extension } = await inTurns(21, { cdp: round(direct), extension: round(extended) });
  return [ratio('round overhead, extension', extension, cdp, 'over CDP', 1.3)];
}

/** The others are read from the page, while ChatGPT's answer comes from its stream. */
export async function siteOverhead(): Promise<Figure[]> {
  await using world = await benchWorld();
  const round = (provider: string) => () =>
    overhead(world, () => timeSurf(world, ['ask', 'Name a prime.', '--provider', provider]));
  const { chatgpt, ...others } = await inTurns(
    Number(process.env.BENCH_RUNS ?? 11),
    Object.fromEntries(providerNames().map((name) => [name, round(name)])),
  );
  return Object.entries(others).map(([name, time]) => ratio(`round overhead, ${name}`, time, chatgpt!, 'chatgpt', 1.5));
}

export async function commands(): Promise<Figure[]> {
  await using world = await benchWorld();
  const { id } = await world.ended(await world.ask('Name a prime.'));
  // Or the rounds that one run queues would take the cores from the next.
  await world.call('account', { action: 'pause' });
  const { node, ...times } = await inTurns(41, {
    node: timeBareNode,
    'status ID': () => timeSurf(world, ['status', id]),
    status: () => timeSurf(world, ['status']),
    'ask --detach': () => timeSurf(world, ['ask', 'Name a prime.', '--detach', '--again']),
  });
  return Object.entries(times).map(([name, time]) => ratio(name, time, node, 'node -e 0', 1.5));
}
