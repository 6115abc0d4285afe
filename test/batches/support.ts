import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { commands } from '../../src/contract/index.ts';
import { parseInput } from '../../src/contract/parse-input.ts';
import { planBatch } from '../../src/engine/batches/plan.ts';
import type { Paths } from '../../src/home/paths.ts';
import { parseSettings } from '../../src/home/settings.ts';

/** Plans a batch in a home that has none. */
export const planned = (batch: string, content: string | Buffer, flags: object = {}) =>
  planBatch(
    parseInput(commands['batch.ask'], { batch, ...flags }),
    Buffer.from(content),
    { paths: { batches: '/no/such/home' } as Paths, settings: parseSettings({}) },
    (path) => ({ path: `/${path}`, name: `/${path}` }),
  );

/** The files of a test's folder. */
export const filesIn = ({ folder }: { folder: string }) => ({
  write: (name: string, content: string | Buffer): void => writeFileSync(join(folder, name), content),
  read: (name: string): string => readFileSync(join(folder, name), 'utf8'),
  rows: (name: string): string[][] => parse(readFileSync(join(folder, name))),
});
