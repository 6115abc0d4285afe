import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { extractText } from 'unpdf';
import { expect } from 'vitest';
import { test } from './support.ts';

const TABLES = `<table id="staff"><caption>Staff</caption>
  <thead><tr><th rowspan="2">Name<th colspan="2">Phone<th rowspan="2"><th rowspan="2">Name<th hidden>Id<tr><th>Home<th>Work</thead>
  <tr><th>Ada<td aria-hidden="true"><td rowspan="0">12<td><input type="checkbox" checked><td><a href="/ada">A|L</a><td hidden>7
  <tr><th>Bob<td>34<td colspan="2"><input value="away"><input type="password" value="MARKED-1">
  <tfoot><tr><td colspan="999">End</tfoot></table>
<table id="outer"><tr><td>a<td><table id="inner"><tr><td>x<td>y</table></table>
<div id="grid" role="grid" aria-rowcount="900">
  <div role="row" aria-rowindex="1"><b role="columnheader" aria-colindex="1">Item</b><b role="columnheader">Note</b><b role="columnheader">Sum</b></div>
  <div role="row" aria-rowindex="2"><i role="gridcell" aria-colindex="1">Tea</i></div>
  <div role="rowgroup"><div role="row" aria-rowindex="2"><i role="gridcell" aria-colindex="3">4</i></div></div></div>`;

test('a table becomes JSON, with its spans resolved and a key for each column', async ({ open }) => {
  const tab = await open(TABLES);
  const staff = JSON.parse((await tab.surf('page.table #staff')).stdout);
  expect(staff).toMatchObject({ name: 'Staff', total_rows: 3, next_offset: null, notes: [] });
  expect(staff.headers).toEqual(['Name', 'Phone / Home', 'Phone / Work', 'column 4', 'Name (2)']);
  expect(staff.rows.map(Object.values)).toEqual([
    ['Ada', '', '12', '[x]', 'A|L'],
    ['Bob', '34', '12', 'away [redacted]', 'away [redacted]'],
    ['End', 'End', 'End', 'End', 'End'],
  ]);
  expect(await tab.call('page.table', { target: 'text=Bob', offset: 1, max_bytes: 10 })).toMatchObject({
    rows: [{ Name: 'Bob' }],
    next_offset: 2,
  });
  expect((await tab.call('page.table', { target: '#outer' })).rows).toEqual([{ 'column 1': 'a', 'column 2': 'x y' }]);
  expect(await tab.call('page.table', { target: '#grid' })).toMatchObject({
    rows: [{ Item: 'Tea', Note: '', Sum: '4' }],
    notes: [expect.stringContaining('2 of 900 rows')],
  });
  await expect(tab.call('page.table')).rejects.toThrow(/ambiguous_element.*3 tables: e\d+ "Staff"/);
});

test("read keeps a table's cells", async ({ open }) => {
  const tab = await open(TABLES);
  const { text } = await tab.call('read', { all: true, compact: true });
  expect(text.replaceAll(/ \[e\d+]/g, '').split('\n')).toEqual([
    'text "Staff"',
    'row "| Name | Phone | ← |  | Name |"',
    'row "| ↑ | Home | Work | ↑ | ↑ |"',
    'row "| Ada |  | 12 | (checkbox) | A¦L |"',
    'checkbox [checked]',
    'link "A|L"',
    'row "| Bob | 34 | ↑ | (textbox) | ← |"',
    'textbox value="away"',
    'textbox value="[redacted]" type="password"',
    'row "| End | ← | ← | ← | ← |"',
    'text "a"',
    'row "| x | y |"',
    'row "| Item | Note | Sum |"',
    'row "| Tea |  | 4 |"',
  ]);
  expect((await tab.call('read', { target: 'tr:has-text("Ada")' })).text).toMatch(/^row "\| Ada \|  \| 12/);
});

test('a page is printed to a PDF', async ({ open, world }) => {
  const tab = await open('<h1>Invoice</h1><p style="break-before: page">Total: 417</p>');
  const pagesOf = async (name: string) =>
    (await extractText(new Uint8Array(readFileSync(join(world.folder, name))))).text;
  expect((await tab.surf('pdf all.pdf')).stdout).toMatch(/^Saved .*all\.pdf/);
  await tab.surf('page.pdf --output last.pdf --pages 2 --paper a4 --landscape');
  expect([await pagesOf('all.pdf'), await pagesOf('last.pdf')]).toEqual([['Invoice', 'Total: 417'], ['Total: 417']]);
  await expect(tab.call('page.pdf', { output: join(world.folder, 'none.pdf'), pages: '9' })).rejects.toThrow(
    '[bad_usage]',
  );
});
