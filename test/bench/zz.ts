import { readFileSync, readdirSync, writeFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { benchWorld, timeSurf, median } from './measure.ts';
import { overhead } from './speed.ts';
const mode = process.argv[2];
rmSync('/tmp/r/trace.log', { force: true });
await using world = await benchWorld({
  conditions: { skin: 'classic' },
  env: mode === 'trace' ? { NODE_OPTIONS: '--require /tmp/r/trace.cjs' } : {},
});
function cpu() {
  const out: any = {};
  const all = readdirSync('/proc').filter((p) => /^\d+$/.test(p));
  const b = world.processOf('browser')!.pid;
  const roles = Object.fromEntries(['daemon', 'worker', 'redis'].map((r) => [world.processOf(r as any)!.pid, r]));
  for (const p of all) {
    try {
      const f = readFileSync(`/proc/${p}/stat`, 'utf8')
        .replace(/^.*\) /, '')
        .split(' ');
      const c = readFileSync(`/proc/${p}/cmdline`, 'utf8');
      const k =
        roles[p] ??
        (+p === process.pid
          ? 'sim'
          : +f[2] === b || +f[3] === b
            ? 'chrome-' + (/--type=([\w-]+)/.exec(c)?.[1] ?? 'main')
            : null);
      if (k) out[k] = (out[k] ?? 0) + 10 * (+f[11] + +f[12] + (k === 'sim' ? 0 : +f[13] + +f[14]));
    } catch {}
  }
  return out;
}
const diff = (a: any, b: any, n: number) =>
  console.log(
    Object.keys(b)
      .map((k) => `${k} ${((b[k] - (a[k] ?? 0)) / n).toFixed(0)}`)
      .join(', '),
  );
if (mode === 'trace') {
  let t0 = 0;
  const ts = [];
  for (let i = 0; i < 9; i++)
    ts.push(
      await overhead(world, () => {
        t0 = Date.now();
        return timeSurf(world, ['ask', 'Name a prime.']);
      }),
    );
  console.log(ts);
  await sleep(1500);
  const l = world.site.ledger.at(-1)!;
  const lines = readFileSync('/tmp/r/trace.log', 'utf8')
    .split('\n')
    .concat(`${l.receivedAt} SITE got`, `${l.endedAt} SITE ended`)
    .map((s) => [parseFloat(s) - t0, s.replace(/^\S+/, '')] as const)
    .filter(([t]) => t > 0)
    .sort((a, b) => a[0] - b[0]);
  writeFileSync('/tmp/r/last.txt', lines.map(([t, s]) => t.toFixed(1) + s).join('\n'));
} else {
  for (let run = 0; run < 2; run++) {
    const file = world.folder + '/b.jsonl';
    writeFileSync(file, Array.from({ length: 30 }, (_, at) => `"Question ${run}.${at}"\n`).join(''));
    const a = cpu();
    console.log(await timeSurf(world, ['ask', '--batch', file]));
    await sleep(500);
    diff(a, cpu(), 30);
  }
}
