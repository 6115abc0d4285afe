import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_BATCH_LINES } from '../../src/base/limits.ts';
import { convertTable } from '../../src/sheets/index.ts';
import { benchWorld, bounded, inTurns, timed, type Figure } from './measure.ts';

const COLUMNS = 10;

/** The largest batch, as a workbook, on a paused account. */
export async function sheets(): Promise<Figure[]> {
  await using world = await benchWorld();
  await world.call('account', { action: 'pause' });
  const rows = Array.from({ length: MAX_BATCH_LINES + 1 }, (_, row) =>
    Array.from({ length: COLUMNS }, (__, column) => (row === 0 ? `C${column}` : `Cell ${row} ${column}`)),
  );
  const [batch, output] = [join(world.folder, 'in.xlsx'), join(world.folder, 'out.xlsx')];
  writeFileSync(batch, await convertTable({ header: 0, rows }, 'xlsx'));
  const ask = () => world.call('ask', { prompt: 'Describe %{C0}.', batch, output });

  const [queueing, rerun] = [await timed(ask), await timed(ask)];
  const [{ id }] = (await world.call('batches')).batches;
  const { status, sheet } = await inTurns(5, {
    status: () => timed(() => world.call('status', { id })),
    sheet: () => timed(() => world.call('batch.sheet', { id })),
  });
  const size = `${MAX_BATCH_LINES} rows of ${COLUMNS} cells`;
  return [
    bounded(`Queueing a workbook of ${size}`, queueing / 1000, 's', 120),
    bounded('Running that command again', rerun / 1000, 's', 15),
    bounded("That batch's status", status, 'ms', 100),
    bounded('Making its sheet', sheet, 'ms', 2000),
  ];
}
