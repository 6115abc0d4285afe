import { parse } from 'csv-parse/sync';
import fc from 'fast-check';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import type { Json } from '../../machines/workflow/plan.ts';
import { secondsLeft } from '../../src/engine/batches/view.ts';
import { convertTable, openTable } from '../../src/sheets/index.ts';
import { widthOf } from '../../src/sheets/table.ts';
import { planned } from './support.ts';

const promptsOf = async (name: string, content: string | Buffer, prompt?: string, flags = {}) =>
  (await planned(name, content, { prompt, ...flags })).rows.map((row) => row.prompt);

/** The file with a new column, which has these values in the rows below the header. */
async function withAnswers(bytes: Buffer, format: 'csv' | 'xlsx' | 'jsonl', values: Json[]): Promise<Buffer> {
  const table = await openTable(bytes, format, { name: 'file', columns: ['City'] });
  const column = widthOf(table);
  return table.save(['answer', ...values].map((value, at) => ({ row: table.header + at, column, value })));
}

describe('text', () => {
  test.for<[string, string | Buffer]>([
    ['a.csv', 'City,Zip\nOslo,0150\n"Bern, BE",3000'],
    ['a.csv', '\uFEFFsep=;\r\nCity;Zip\r\nOslo;0150\r\n;\r\nBern, BE;3000\r\n'],
    ['a.csv', 'City\n\n city , ZIP \rOslo, 0150\r\r "Bern, BE", 3000\r'],
    ['a.csv', 'Zip,City,N\n0150,Oslo,1.5\nZip,City,N\n3000,"Bern, BE",2\nTotal,,3.5\n'],
    ['a.txt', Buffer.from('\uFEFFN\tCity\tZip\r\n\tOslo\t0150\r\n5" disk\tBern, BE\t3000\r\n', 'utf16le')],
    ['a.jsonl', '{"City": "Oslo", "Zip": "0150", "model": "T"}\n{"Zip": 3000, "City": "Bern, BE"}\n'],
  ])('%s with %j has the same rows', async ([name, content]) => {
    expect(await promptsOf(name, content, '%{City} %{ Zip }')).toEqual(['Oslo 0150', 'Bern, BE 3000']);
  });

  test('a line, or a cell of the column "prompt", is a whole prompt', async () => {
    expect(await promptsOf('a.txt', '# One, "two"\r\n\r\nThree\n')).toEqual(['# One, "two"', 'Three']);
    expect(await promptsOf('a.csv', 'id;Prompt\n1;One\n')).toEqual(['One']);
    expect(await promptsOf('a.csv', 'City\nParis, France\n', '%{City}')).toEqual(['Paris, France']);
  });

  test('a repeated header is still left out once the answers have a column', async () => {
    expect(await promptsOf('a.csv', 'City,Zip,answer\nOslo,1,\nCity,Zip,\nCity,2,\n', '%{City} %{Zip}')).toEqual([
      'Oslo 1',
      'City 2',
    ]);
  });

  test("an answer never takes the name of a request's field, which a rerun would read", async () => {
    const schema = { type: 'object', properties: { label: { type: 'string' }, score: { type: 'number' } } };
    const { batch } = await planned('a.jsonl', '{"prompt": "One"}', { schema });

    expect(batch.columns.map(({ name }) => name)).toEqual(['label 2', 'score']);
  });

  test('a copy as JSON Lines keeps the cells below repeated and empty headings', async () => {
    const copy = await convertTable(
      {
        header: 0,
        rows: [
          ['N', 'N', '', ''],
          ['a', 'b', 'c', 'd'],
        ],
      },
      'jsonl',
    );

    expect(JSON.parse(copy.toString())).toEqual({ N: 'a', 'N 2': 'b', 'column 3': 'c', 'column 4': 'd' });
  });

  test("a cell's %{…} stays, a row with nothing to ask is left out, and a company called Total is not", async () => {
    const flags = { prompt: '%%{A}: %{A}/%{B}' };
    const { rows, warnings } = await planned('a.csv', 'A,B,C\n%{B},$&,1\n,,2\nTotal,,9\n', flags);

    expect(rows.map(({ prompt }) => prompt)).toEqual(['%{A}: %{B}/$&', '%{A}: Total/']);
    expect(warnings).toEqual([expect.stringMatching(/^Left out.*line 3/), expect.stringMatching(/empty cell.*line 4/)]);
  });

  test.for<[string | Buffer, string]>([
    ['Title\nCitty;Zip\nOslo;1\n', 'has no column "City". Its columns are: "Citty", "Zip".'],
    ['City,Zip\n"a\nb",1\nBern, BE,3000\n', 'line 4: it has 3 cells, and the header has 2.'],
    ['City,Zip\n"Oslo,1\nBern,"2"\n', 'line 2: a quote (") is opened and not closed.'],
    ['City,City\na,b\n', 'two columns called "City"'],
    ['City,Zip\n', 'has no rows'],
    ['```csv\nCity\nOslo\n```\n', 'code fence'],
    [Buffer.from('City\nZ\xFCrich\n', 'latin1'), 'line 2 has a character that cannot be decoded'],
    [Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'old .xls workbook'],
    [Buffer.from(zipSync({ mimetype: strToU8('x') })), 'a zip of another kind'],
    [`City\nOslo\nghp_${'a1B2'.repeat(9)}\n`, 'line 3'],
  ])('%j is refused with its cause', async ([content, why]) => {
    await expect(promptsOf('a.csv', content, '%{City}')).rejects.toThrow(why);
  });

  test('any CSV keeps each of its bytes, and another reader finds the answers in it, none as a formula', async () => {
    const cell = fc.string({ unit: fc.constantFrom('a', 'é', '0', ' ', ',', ';', '"', '\n', '\r\n', '=', '-', '@') });
    const file = fc.record({
      rows: fc.array(fc.tuple(cell, cell, cell), { minLength: 1 }),
      delimiter: fc.constantFrom(',', ';', '\t', '|'),
      ending: fc.constantFrom('\n', '\r\n'),
      form: fc.constantFrom(['', 'utf8'], ['\uFEFF', 'utf8'], ['\uFEFF', 'utf16le']),
    });
    const property = fc.asyncProperty(file, async ({ rows, delimiter, ending, form: [bom, encoding] }) => {
      const written = (text: string) => (/^\w*$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`);
      const lines = [['City', 'Zip'], ...rows.map((row) => row.slice(0, 2))].map((row) =>
        row.map(written).join(delimiter),
      );
      const answers = rows.map(([, , answer]) => answer);

      const saved = (await withAnswers(Buffer.from(bom + lines.join(ending), encoding), 'csv', answers)).toString(
        encoding,
      );

      const read = parse(saved.slice(bom.length), { delimiter, raw: true }) as unknown as {
        raw: string;
        record: string[];
      }[];
      expect(read.map(({ raw }, at) => raw.replace(/^\n/, '').slice(0, lines[at]!.length))).toEqual(lines);
      expect(read.slice(1).map(({ record }) => record[2])).toEqual(
        answers.map((text) => text.replace(/^(?=\s*[=@-])/, "'")),
      );
    });
    await fc.assert(property, { seed: 24 });
  });

  test("a number stays one, with the sheet's decimal mark, and a line of JSON keeps its own text", async () => {
    const csv = await withAnswers(Buffer.from('City;N\na;1,5\nb;2\n'), 'csv', [-7.5, '-7.5']);
    const jsonl = await withAnswers(Buffer.from('{"City": "a", "n": 12345678901234567890}\r\n'), 'jsonl', [['=']]);

    expect(String(csv)).toBe("City;N;answer\na;1,5;-7,5\nb;2;'-7.5\n");
    expect(String(jsonl)).toBe('{"City": "a", "n": 12345678901234567890,"answer": ["="]}\r\n');
  });
});

describe('a workbook', () => {
  const RELATIONS = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
  const relations = (...parts: [type: string, target: string][]) =>
    `<Relationships>${parts.map(([type, target], at) => `<Relationship Id="r${at}" Type="${RELATIONS}/${type}" Target="${target}"/>`).join('')}</Relationships>`;
  const parts = {
    '_rels/.rels': relations(['officeDocument', 'xl/workbook.xml']),
    'xl/workbook.xml':
      '<workbook><sheets><sheet name="Notes" r:id="r0"/><sheet name="Towns" r:id="r1"/></sheets></workbook>',
    'xl/_rels/workbook.xml.rels': relations(
      ['worksheet', 'notes.xml'],
      ['worksheet', '/xl/towns.xml'],
      ['sharedStrings', 'strings.xml'],
      ['styles', 'styles.xml'],
    ),
    'xl/strings.xml':
      '<sst><si><t>City</t></si><si><t>Zip</t></si><si><t>Day</t></si><si><r><t>Os</t></r><r><t>lo &amp; co</t></r><rPh><t>x</t></rPh></si></sst>',
    'xl/styles.xml':
      '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0000"/></numFmts><cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="14"/><xf numFmtId="15"/></cellXfs></styleSheet>',
    'xl/notes.xml': '<worksheet><sheetData><row><c><f>1+1</f><v>2</v></c></row></sheetData></worksheet>',
    'xl/towns.xml': `<x:worksheet><x:dimension ref="A2:C4"/><x:sheetData>
      <x:row r="2"><x:c r="A2" t="s"><x:v>0</x:v></x:c><x:c t="s"><x:v>1</x:v></x:c><x:c s="3" t="s"><x:v>2</x:v></x:c></x:row>
      <x:row r="3"><x:c r="A3" t="s"><x:v>3</x:v></x:c><x:c s="1"><x:v>150</x:v></x:c><x:c s="2"><x:v>45000</x:v></x:c><x:c r="D3" s="1"/></x:row>
      <x:row r="4"><x:c r="B4"><x:f>B3</x:f><x:v>12345678901234</x:v></x:c><x:c s="3"><x:v>45000</x:v></x:c><x:c r="F4" s="1"/></x:row>
      </x:sheetData><x:mergeCells><x:mergeCell ref="A3:A4"/></x:mergeCells></x:worksheet>`,
    'xl/_rels/towns.xml.rels': relations(['table', 'table.xml']),
    'xl/table.xml':
      '<table ref="A2:C4"><autoFilter ref="A2:C4"/><tableColumns count="3"><tableColumn id="1"/><tableColumn id="3"/><tableColumn id="2"/></tableColumns></table>',
    'xl/chart.xml': '<chart/>',
  };
  const zipOf = (files: Record<string, string>) =>
    Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, xml]) => [path, strToU8(xml)]))));
  const book = zipOf(parts);

  test('is read from the sheet that has the columns, as it is shown', async () => {
    expect(await promptsOf('a.xlsx', book, '%{City}|%{Zip}|%{Day}')).toEqual([
      'Oslo & co|0150|2023-03-15',
      'Oslo & co|12345678901234|15-Mar-23',
    ]);
    await expect(promptsOf('a.xlsx', book, '%{City}', { sheet: 'notes' })).rejects.toThrow('has no column "City"');
  });

  test('with a formula that was never calculated is refused', async () => {
    const towns = parts['xl/towns.xml'].replace('<x:v>12345678901234</x:v>', '');

    await expect(promptsOf('a.xlsx', zipOf({ ...parts, 'xl/towns.xml': towns }), '%{Zip}')).rejects.toThrow(
      'line 4: a formula',
    );
  });

  test('gains the cells and a column of its table, and nothing else in it changes', async () => {
    const saved = unzipSync(await withAnswers(book, 'xlsx', ['=1<2', -7.5]));

    const text = (content: string) => `t="inlineStr"><x:is><x:t xml:space="preserve">${content}</x:t></x:is></x:c>`;
    expect(Object.fromEntries(Object.entries(saved).map(([path, bytes]) => [path, strFromU8(bytes)]))).toEqual({
      ...parts,
      'xl/towns.xml': parts['xl/towns.xml']
        .replace('A2:C4', 'A2:D4')
        .replace('<x:v>2</x:v></x:c>', `$&<x:c r="D2" s="3" ${text('answer')}`)
        .replace('<x:c r="D3" s="1"/>', `<x:c r="D3" s="1" ${text('=1&lt;2')}`)
        .replace('<x:c r="F4"', '<x:c r="D4"><x:v>-7.5</x:v></x:c>$&'),
      'xl/table.xml': parts['xl/table.xml']
        .replaceAll('A2:C4', 'A2:D4')
        .replace('count="3"', 'count="4"')
        .replace('</tableColumns>', '<tableColumn id="4" name="answer"/>$&'),
    });
  });

  test('gives back any text that it is given', async () => {
    const made = await convertTable({ header: 0, rows: [['City'], ['007']] }, 'xlsx');
    const text = fc.string({
      unit: fc.constantFrom('a', '\0', '\r', '\n', '_x0041_', '_', '<', '&amp;', '😀', '\uFFFF', ' '),
    });
    const property = fc.asyncProperty(text, async (answer) => {
      const saved = await openTable(await withAnswers(made, 'xlsx', [answer]), 'xlsx', {
        name: 'file',
        columns: ['City'],
      });
      expect(saved.rows[1]).toEqual(['007', answer]);
    });
    await fc.assert(property, { seed: 24 });
  });
});

test('the time left follows the latest pace, and grows while nothing ends', () => {
  const endings = [10_000, 20_000, 30_000];

  expect(secondsLeft([], 0, 5, 9000)).toBeNull();
  expect(secondsLeft(endings, 0, 6, 31_000)).toBe(60);
  expect(secondsLeft(endings, 0, 6, 400_000)).toBe(600);
  // The time between two runs is no part of the pace.
  expect(secondsLeft(endings, 900_000, 6, 901_000)).toBe(60);
});
