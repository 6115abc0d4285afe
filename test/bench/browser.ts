import { execFile } from 'node:child_process';
import { chmodSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { refIn } from '../browser/pages.ts';
import { startWeb } from '../browser/web.ts';
import { cleanEnv } from '../support/cli.ts';
import { installPeer } from '../support/peers.ts';
import type { World } from '../support/world.ts';
import {
  benchWorld,
  bounded,
  eventually,
  inTurns,
  ratio,
  timeBareNode,
  timed,
  timeSurf,
  type Figure,
} from './measure.ts';

const RUNS = Number(process.env.BENCH_RUNS ?? 21);
const SLOW_RUNS = Math.min(RUNS, 5);

/** Its button changes the page, and counts its clicks, so that a tool that missed it is found out. */
const pageOf = (rest: string): string => `<title>Orders of the Example Trading Company</title>
  <nav><a href="/">Home</a> <a href="/orders">Orders</a> <a href="/out">Sign out</a></nav>
  <h1>Orders</h1><form><label>Customer <input></label> <label>Note <textarea></textarea></label></form>
  <button onclick="log(1); count.textContent = record.length">Add one</button><p id="count">0</p>${rest}`;
const row = (n: number): string =>
  `<tr><td><a href="/orders/${n}">Order ${n}</a><td><span>Customer ${n}</span><td><input type="checkbox" aria-label="Paid ${n}"><td><button><b>Ship ${n}</b></button>`;
const SMALL = pageOf('');
const LARGE = pageOf(`<table>${Array.from({ length: 500 }, (_, n) => row(n)).join('')}</table>`);

/** Both attach to the world's browser, keep their files in its folder, and call nobody. */
async function attachPeers(world: World) {
  const env = { ...cleanEnv, HOME: world.folder, XDG_RUNTIME_DIR: world.folder, NO_UPDATE_NOTIFIER: '1' };
  const run = async (program: string, args: string[]): Promise<string> =>
    (await promisify(execFile)(program, args, { env, cwd: world.folder, maxBuffer: 2 ** 26, timeout: 60_000 })).stdout;
  // Its native program, as its own installer arranges: the script in front of that would cost it Node's start.
  const native = realpathSync(installPeer('agent-browser@0.41.2', 'agent-browser')).replace(
    /\.js$/,
    `-${process.platform}-${process.arch}`,
  );
  chmodSync(native, 0o755);
  const script = installPeer('@playwright/cli@0.1.22', 'playwright-cli');
  const address = world.env.SURF_CDP_URL!;
  const agentBrowser = (...args: string[]) => run(native, args);
  const playwright = (...args: string[]) => run(process.execPath, [script, ...args]);
  await agentBrowser('connect', new URL(address).port);
  await playwright('attach', `--cdp=${address}`);
  return {
    agentBrowser,
    playwright,
    async [Symbol.asyncDispose]() {
      await playwright('detach');
      await agentBrowser('close');
    },
  };
}

const peerRef = (tree: string): string => /"Add one".*?ref=(\w+)/.exec(tree)![1]!;

/** All three tools drive the same tab, which is the browser's only one. */
export async function browser(): Promise<Figure[]> {
  await using world = await benchWorld();
  const web = await startWeb();
  using _web = { [Symbol.dispose]: () => web.close() };
  const [{ id: tab_id }] = await world.call('tab.list');
  const [target] = await world.person.tabs();
  const call = (command: string, input = {}) => world.call(command, { tab_id, ...input });
  const surf =
    (...args: string[]) =>
    () =>
      timeSurf(world, [...args, '--tab-id', `${tab_id}`]);
  async function clicking<Name extends string>(runs: number, timers: Record<Name, () => Promise<number>>) {
    await world.person.evaluate(target!, 'record = []');
    let clicks = 0;
    const counted = Object.entries<() => Promise<number>>(timers).map(([name, timer]) => [
      name,
      () => (name !== 'node' && clicks++, timer()),
    ]);
    const times = await inTurns(runs, Object.fromEntries(counted) as typeof timers);
    await eventually(async () => (await world.person.evaluate(target!, 'record.length')) === clicks);
    return times;
  }

  await call('go', { url: web.page(SMALL) });
  await using peers = await attachPeers(world);
  const { agentBrowser, playwright } = peers;
  const small = refIn((await call('read')).text, 'Add one');
  const read = await inTurns(RUNS, { node: timeBareNode, surf: surf('read') });
  const click = await clicking(RUNS, { node: timeBareNode, surf: surf('click', small) });
  const { snapshot } = await inTurns(SLOW_RUNS, { snapshot: () => timed(() => playwright('snapshot')) });
  const theirs = peerRef(await playwright('snapshot'));
  const { press } = await clicking(SLOW_RUNS, { press: () => timed(() => playwright('click', theirs)) });

  await call('go', { url: web.page(LARGE) });
  const whole = { all: true, max_bytes: 8_000_000 };
  const big = await inTurns(Math.min(RUNS, 11), {
    perceive: () => timed(() => call('perceive')),
    surf: () => timed(() => call('read', whole)),
    peer: () => timed(() => agentBrowser('snapshot')),
  });
  const [ref, peer] = [refIn((await call('read')).text, 'Add one'), peerRef(await agentBrowser('snapshot'))];
  const bigClick = await clicking(RUNS, {
    bare: () => timed(() => call('click', { ref, diff: false })),
    reported: () => timed(() => call('click', { ref })),
    peer: () => timed(() => agentBrowser('click', `@${peer}`)),
  });

  const { encode } = createRequire(installPeer('gpt-tokenizer@2.1.2', 'gpt-tokenizer'))('gpt-tokenizer');
  const { stateToken } = await call('perceive');
  await call('click', { ref });
  const { summary } = (await call('perceive', { since: stateToken })).scene;
  return [
    ratio('read, process', read.surf, read.node, 'node -e 0', 2),
    ratio('click, process', click.surf, click.node, 'node -e 0', 2),
    ratio('read, process', read.surf, snapshot, 'playwright-cli', 0.2),
    ratio('click, process', click.surf, press, 'playwright-cli', 0.2),
    ratio('read --all, socket, 5,000 elements', big.surf, big.peer, 'agent-browser', 1),
    ratio('click --no-diff, socket, 5,000 elements', bigClick.bare, bigClick.peer, 'agent-browser', 0.5),
    ratio(
      'click and its report, socket, 5,000 elements',
      bigClick.reported,
      bigClick.peer,
      'agent-browser, no report',
      1,
    ),
    bounded('perceive, socket, 5,000 elements', big.perceive, 'ms', 200),
    bounded('its summary, with a delta (cl100k)', encode(summary).length, 'tokens', 250),
  ];
}
