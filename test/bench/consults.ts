import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_FILE_BYTES } from '../../src/base/limits.ts';
import { sha256 } from '../../src/base/files.ts';
import { benchWorld, bounded, inTurns, type Figure } from './measure.ts';

const RUNS = Number(process.env.BENCH_RUNS ?? 15);
const SAMPLE_MS = 10;

/** A whole round that changes both model and effort, reads them back and puts them back, against a plain one. */
export async function modelChoice(): Promise<Figure[]> {
  await using world = await benchWorld();
  const timer = (choice: object) => async () => {
    // Or the plain round would take its page for one that loaded while the picker was moved, and check it.
    for (const key of await world.redis().keys('*:displaced-choice:*')) await world.redis().del(key);
    const start = performance.now();
    const { state } = await world.ended(await world.ask('Time me.', { again: true, ...choice }));
    if (state !== 'captured') throw new Error(`The round is ${state}.`);
    return performance.now() - start;
  };
  const { plain, chosen } = await inTurns(RUNS, {
    plain: timer({}),
    chosen: timer({ model: 'latest', effort: 'pro' }),
  });
  return [bounded('choosing model and effort adds', chosen - plain, 'ms', 300)];
}

export function anonymousBytes(pid: number): number {
  try {
    return Number(/^RssAnon:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) * 1024;
  } catch {
    return 0;
  }
}

/** The peak of surf's own processes, the command included, over their peak with a file of one byte. */
export async function uploadMemory(): Promise<Figure[]> {
  const measure = 'memory for a 50 MB upload';
  if (process.platform !== 'linux') return [{ measure, value: 'Linux only', target: '', holds: undefined }];
  await using world = await benchWorld();

  async function peakWith(content: Buffer): Promise<number> {
    writeFileSync(join(world.folder, 'file.bin'), content);
    const { child, done } = world.start(['ask', 'Read this.', '--again', '--file', 'file.bin']);
    const pids = [child.pid!, ...(['daemon', 'worker', 'redis'] as const).map((role) => world.processOf(role)!.pid)];
    let peak = 0;
    const sample = () =>
      (peak = Math.max(
        peak,
        pids.map(anonymousBytes).reduce((sum, bytes) => sum + bytes),
      ));
    const sampling = setInterval(sample, SAMPLE_MS);
    const { stderr } = await done.finally(() => clearInterval(sampling));
    if (world.site.ledger.at(-1)?.files[0]?.sha256 !== sha256(content)) throw new Error(`It did not arrive: ${stderr}`);
    return peak;
  }

  await peakWith(randomBytes(1));
  const baseline = await peakWith(randomBytes(1));
  return [bounded(measure, ((await peakWith(randomBytes(MAX_FILE_BYTES))) - baseline) / MAX_FILE_BYTES, 'copies', 3)];
}
