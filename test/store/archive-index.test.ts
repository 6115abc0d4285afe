import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../src/base/time.ts';
import { ArchiveIndex } from '../../src/store/archive-index.ts';

const rowOf = (id: string, day: number) => ({ id, createdAt: day * DAY_MS, keptFrom: 0, lists: ['é'], names: [id] });

test('ids are found by any start, on any day, as the archive changes', async ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), 'surf-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const index = new ArchiveIndex(folder);
  const starting = (prefix: string) => index.idsStartingWith(prefix, 10);
  await index.add([rowOf('rmaaa111', 0), rowOf('w_rmaaa222', 0), rowOf('rmbbb333', 1), rowOf('r1', 1)]);

  expect(await starting('rm')).toEqual(['rmbbb333', 'rmaaa111']);
  expect(await starting('w_rm')).toEqual(['w_rmaaa222']);
  expect(await starting('w_rmaaa2')).toEqual(['w_rmaaa222']);
  expect(await starting('rmaaa4')).toEqual([]);

  appendFileSync(join(folder, 'days/1970-01-02.jsonl'), '\n{"id":"rmaaa4torn","lists":["é"');
  await index.add([rowOf('rmaaa444', 1)]);
  await index.remove([rowOf('rmaaa111', 0)]);

  expect(await starting('rmaaa')).toEqual(['rmaaa444']);
  expect(index.named('rmaaa444')).toEqual([{ id: 'rmaaa444', createdAt: DAY_MS }]);
  expect([...index.listed(['é'])].flat().map(({ id }) => id)).toEqual(['rmbbb333', 'r1', 'rmaaa444', 'w_rmaaa222']);
});
