import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { expect } from 'vitest';
import { convertTable, openTable } from '../../src/sheets/index.ts';
import { testWith } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { filesIn } from './support.ts';

const test = testWith();

const fill = (world: World, prompt: string, input: string, output: string, ...flags: string[]) =>
  world.surf(['ask', prompt, '--batch', input, '--output', output, '--json', ...flags]);

/** A workbook whose sheets `Sheet1` and `Sheet2` each have one city. */
async function twoSheets(...cities: [string, string]): Promise<Buffer> {
  const [book, other] = await Promise.all(
    cities.map(async (city) => unzipSync(await convertTable({ header: 0, rows: [['City'], [city]] }, 'xlsx'))),
  );
  const withSecond = (path: string, element: RegExp) => {
    const xml = strFromU8(book![path]!).replace(element, (one) => one + one.replaceAll(/(heet|rId|Id=")1/g, '$12'));
    return { [path]: strToU8(xml) };
  };
  return Buffer.from(
    zipSync({
      ...book,
      ...withSecond('xl/workbook.xml', /<sheet .*?\/>/),
      ...withSecond('xl/_rels/workbook.xml.rels', /<Relationship .*?\/>/),
      'xl/worksheets/sheet2.xml': other!['xl/worksheets/sheet1.xml']!,
    }),
  );
}

test("a prompt that names other columns replaces the old answers in an edited output, and not the user's", async ({
  world,
}) => {
  const { write, read } = filesIn(world);
  write('moods.csv', 'Text,Lang\nFine,en\nMies,de\n');
  world.site.script('Mood of Fine', { answer: 'glad' });
  world.site.script('Mood of Mies', { answer: 'sad' });
  await fill(world, 'Mood of %{Text}', 'moods.csv', 'moods-out.csv');
  write('moods-out.csv', 'Text,Lang,answer\nMies,de,glad\nFine,en,glad\n');

  await fill(world, 'In %{Lang}: %{Text}', 'moods.csv', 'moods-out.csv');

  expect(read('moods-out.csv')).toBe('Text,Lang,answer\nMies,de,glad\nFine,en,You said: In en: Fine\n');
  expect(world.sends('In de: Mies')).toEqual([]);
});

test("a correction stays although it is an earlier prompt's answer, and so does an edited copy", async ({ world }) => {
  const { write, read } = filesIn(world);
  write('spam.csv', 'Mail\nHello\n');
  world.site.script('Spam? Hello', { answer: 'no' });
  world.site.script('Junk? Hello', { answer: 'yes' });
  await fill(world, 'Spam? %{Mail}', 'spam.csv', 'spam.csv');
  const { id } = (await fill(world, 'Junk? %{Mail}', 'spam.csv', 'spam.csv')).json;
  const writeTo = (name: string) => world.surf(['result', id, '--output', name]);
  await writeTo('spam.csv');
  expect(read('spam.csv')).toBe('Mail,answer\nHello,yes\n');

  write('spam.csv', 'Mail,answer\nHello,no\n');
  await writeTo('spam.csv');
  expect(read('spam.csv')).toBe('Mail,answer\nHello,no\n');

  expect([(await writeTo('copy.tsv')).code, (await writeTo('copy.tsv')).code]).toEqual([0, 0]);
  write('copy.tsv', 'Mine\n');
  expect([(await writeTo('copy.tsv')).code, read('copy.tsv')]).toEqual([2, 'Mine\n']);
});

test('two sheets of a workbook are filled side by side, and a row that is changed meanwhile is reported', async ({
  world,
}) => {
  const { write } = filesIn(world);
  write('two.xlsx', await twoSheets('Oslo', 'Bern'));
  write('zips.csv', 'Zip\n0150\n');
  await world.call('account', { action: 'pause' });
  const started = [
    await fill(world, 'Visit %{City}', 'two.xlsx', 'two.xlsx', '--detach'),
    await fill(world, 'Visit %{City}', 'two.xlsx', 'two.xlsx', '--detach', '--sheet', 'sheet2'),
    await fill(world, 'Find %{Zip}', 'zips.csv', 'zips.csv', '--detach'),
  ];
  write('zips.csv', 'Zip,answer\n150,\n');
  await world.call('account', { action: 'resume' });

  const ended = await Promise.all(started.map(({ json }) => world.call('result', { id: json.id, wait: true })));

  const rowOf = async (sheet: string) =>
    (await openTable(readFileSync(join(world.folder, 'two.xlsx')), 'xlsx', { name: '', columns: ['City'], sheet }))
      .rows[1];
  expect([await rowOf('Sheet1'), await rowOf('Sheet2')]).toEqual([
    ['Oslo', 'You said: Visit Oslo'],
    ['Bern', 'You said: Visit Bern'],
  ]);
  expect(ended.map(({ warnings }) => warnings)).toEqual([[], [], [expect.stringContaining('line 2 of zips.csv')]]);
});

test('an output that is among the files is refused, and leaving it out asks nothing anew', async ({ world }) => {
  filesIn(world).write('pack-in.csv', 'Word\nash\n');
  const run = (...flags: string[]) =>
    fill(world, 'Pack %{Word}', 'pack-in.csv', 'pack-out.csv', '--files', 'pack-*', ...flags);
  await run();

  expect((await run()).json.error.message).toContain("--files '!pack-out.csv'");
  expect((await run('--files', '!pack-out.csv')).code).toBe(0);
  expect(world.sends('Pack ash')).toHaveLength(1);
});

test("a label that a deleted row had is the user's in an added row, and is refused where it may be either", async ({
  world,
}) => {
  const { write, read } = filesIn(world);
  world.site.script('Ripe? ', { answer: 'yes' });
  world.site.script('Ripe? figs', { answer: 'no' });
  write('ripe.csv', 'Fruit\napple\nfig\npear\nplum\n');
  const rerun = (rows?: string) => {
    if (rows) write('ripe.csv', `Fruit,answer\n${rows}`);
    return fill(world, 'Ripe? %{Fruit}', 'ripe.csv', 'ripe.csv');
  };
  await rerun();

  await rerun('fig,yes\npear,yes\nplum,yes\nkiwi,yes\n');
  await rerun('figs,yes\npear,yes\nplum,yes\nkiwi,yes\n');
  expect(read('ripe.csv')).toBe('Fruit,answer\nfigs,no\npear,yes\nplum,yes\nkiwi,yes\n');

  expect((await rerun('figs,no\npear,yes\nlime,yes\n')).json.error.message).toContain('line 4: this row is new or');
  expect([world.sends('Ripe? kiwi'), world.sends('Ripe? lime')]).toEqual([[], []]);
});
