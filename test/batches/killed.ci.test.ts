import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isFullRun, test } from '../support/fixtures.ts';
import { filesIn } from './support.ts';

const ROWS = isFullRun ? 1000 : 8;
const timeout = isFullRun ? 3_600_000 : 120_000;

test(
  `a sheet of ${ROWS} rows, killed twice and run again, sends each row once and fills each once`,
  { timeout },
  async ({ ownWorld }) => {
    const world = await ownWorld();
    const { write, rows } = filesIn(world);
    const towns = Array.from({ length: ROWS }, (_, at) => [String(at).padStart(5, '0'), `Town ${at}`]);
    write('in.csv', [['Zip', 'City'], ...towns].map((row) => `${row.join(',')}\n`).join(''));
    const start = () => world.start(['ask', 'Describe %{City}.', '--batch', 'in.csv', '--output', 'out.csv']);
    const filled = () =>
      existsSync(join(world.folder, 'out.csv')) ? rows('out.csv').filter((row) => row[2]).length - 1 : 0;
    async function killAll({ child, done }: ReturnType<typeof start>) {
      child.kill('SIGKILL');
      for (const role of ['supervisor', 'daemon', 'worker', 'redis'] as const) world.signal(role, 'SIGKILL');
      await done;
    }

    // First while the rows are being queued: the daemon stops just after it has stored one.
    const isFrozen = world.sabotage('after:dispatched', 'SIGSTOP');
    const first = start();
    await expect.poll(isFrozen, { timeout }).toBe(true);
    await killAll(first);

    // Then while rows are being answered, between noting a write of the sheet and making it.
    const second = start();
    await expect.poll(filled, { timeout, interval: 100 }).toBeGreaterThanOrEqual(ROWS / 4);
    const isWriting = world.sabotage('before:sheet', 'SIGSTOP');
    await expect.poll(() => isWriting() || filled() === ROWS, { timeout }).toBe(true);
    await killAll(second);

    const { code, stderr } = await start().done;

    expect([code, stderr]).toEqual([0, expect.stringContaining(`0 rounds queued; ${ROWS} were there already`)]);
    const sent = world.site.ledger.map(({ text }) => text.split('\n')[0]);
    expect(sent.toSorted()).toEqual(towns.map(([, town]) => `Describe ${town}.`).toSorted());
    expect(rows('out.csv')).toEqual([
      ['Zip', 'City', 'answer'],
      ...towns.map((row) => [...row, `You said: Describe ${row[1]}.`]),
    ]);
  },
);
