import { randomBytes } from 'node:crypto';
import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import glob from 'fast-glob';
import { digestOf, readPieces } from '../../src/home/blobs.ts';
import { startWeb } from '../browser/web.ts';
import { DIST } from '../support/cli.ts';
import { authorizedClient, listening, portOf } from '../support/remote.ts';
import { anonymousBytes } from './consults.ts';
import { benchWorld, bounded, inTurns, ratio, timeNode, timeSurf, type Figure } from './measure.ts';

const RUNS = Number(process.env.BENCH_RUNS ?? 41);
const MB = 2 ** 20;
const FILE_MB = Number(process.env.BENCH_FILE_MB ?? 256);
/** Whatever the file's size. Chunks that are done with stay in memory until V8 collects them. */
const MOST_ADDED_MB = 128;
const SAMPLE_MS = 10;

/** A remote command on loopback against a local one, and the memory that a large file takes at both ends. */
export async function remote(): Promise<Figure[]> {
  await using world = await benchWorld({ env: listening });
  using client = await authorizedClient(world);
  const env = { ...client.env, SURF_REMOTE: `127.0.0.1:${portOf(world)}` };
  const web = await startWeb();
  const { id } = await world.call('tab.new', { url: web.page('<h1>Page</h1><button>Go</button>') });
  const figures: Figure[] = [];
  for (const args of [['status'], ['read', '--tab-id', String(id)]]) {
    const { near, far } = await inTurns(RUNS, {
      near: () => timeSurf(world, args),
      far: () => timeNode([join(DIST, 'cli.cjs'), ...args], env),
    });
    figures.push(ratio(`remote \`${args[0]}\` on loopback`, far, near, 'local', 1.5));
  }
  web.close();
  if (process.platform !== 'linux') return figures;

  /** The peak memory of the client and of the daemon during a command. */
  async function peaksOf(args: string[]) {
    const startedAt = performance.now();
    const { child, done } = client.start(args, { env });
    const pids = [child.pid!, world.processOf('daemon')!.pid];
    let peaks = [0, 0];
    const sampling = setInterval(
      () => (peaks = pids.map((pid, at) => Math.max(peaks[at]!, anonymousBytes(pid)))),
      SAMPLE_MS,
    );
    const { json } = await done.finally(() => clearInterval(sampling));
    return { peaks, id: json.id as string, seconds: (performance.now() - startedAt) / 1000 };
  }

  /** Sends a file with a run that never opens it, and has it come back under another name as that run's output. */
  async function thereAndBack(megabytes: number) {
    const [sent, back] = [join(client.folder, `sent-${megabytes}`), join(client.folder, `back-${megabytes}.png`)];
    writeFileSync(sent, '');
    for (let count = 0; count < megabytes; count++) appendFileSync(sent, randomBytes(MB));
    const steps = [
      { fail: 'Enough.' },
      { tool: 'upload', args: { target: 'input', files: sent } },
      { tool: 'screenshot', args: { output: back } },
    ];
    writeFileSync(join(client.folder, 'flow.json'), JSON.stringify({ steps }));
    const up = await peaksOf(['do', 'flow.json', '--detach', '--json']);
    const [staged] = glob.sync(`**/sent-${megabytes}`, { cwd: client.staging, absolute: true });
    renameSync(staged!, join(dirname(staged!), basename(back)));
    const down = await peaksOf(['result', up.id, '--wait', '--json']);
    const [one, other] = await Promise.all([sent, back].map((file) => digestOf(readPieces(file))));
    if (one!.hash !== other!.hash) throw new Error('The file did not come back whole.');
    return { up, down };
  }

  const [small, large] = [await thereAndBack(1), await thereAndBack(FILE_MB)];
  for (const way of ['up', 'down'] as const)
    for (const [at, name] of ['client', 'daemon'].entries()) {
      const added = (large[way].peaks[at]! - small[way].peaks[at]!) / MB;
      const figure = bounded(`memory that ${FILE_MB} MB ${way} adds to the ${name}`, added, 'MB', MOST_ADDED_MB);
      figures.push({ ...figure, baseline: `it took ${large[way].seconds.toFixed(1)} s` });
    }
  return figures;
}
