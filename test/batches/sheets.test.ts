import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { gate, isFullRun, MARKED, say, testWith } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { filesIn } from './support.ts';

const test = testWith();

const fill = (world: World, prompt: string, input: string, output: string, ...flags: string[]) =>
  world.surf(['ask', prompt, '--batch', input, '--output', output, '--json', ...flags]);
const sendsOf = (world: World, ...prompts: string[]) => prompts.map((prompt) => world.sends(prompt).length);
const FAILS = { steps: [{ kind: 'error' as const, text: 'Something went wrong.' }] };
const EVENTUALLY = { timeout: 30_000 };

test("answers are written as rows finish, in the user's dialect, and beside what the user types meanwhile", async ({
  world,
}) => {
  const { write, read } = filesIn(world);
  const slow = gate();
  world.site.script('Describe Bern.', { steps: [slow.pause, say('Bears'), MARKED] });
  world.site.script('Describe Oslo.', { answer: '=1+1; "so"' });
  write('towns.csv', '\uFEFFTowns;\r\n\r\nZip;City\r\n0150;Oslo\r\n;\r\n3000;Bern\r\n');

  const running = fill(world, 'Describe %{city}.', 'towns.csv', 'towns-out.csv');
  const oslo = '0150;Oslo;"\'=1+1; ""so"""';
  const half = `\uFEFFTowns;;\r\n\r\nZip;City;answer\r\n${oslo}\r\n;;\r\n3000;Bern;\r\n`;
  await expect
    .poll(() => existsSync(join(world.folder, 'towns-out.csv')) && read('towns-out.csv'), EVENTUALLY)
    .toBe(half);
  const [listed] = (await world.call('batches')).batches;
  expect(listed).toMatchObject({
    state: 'awaiting',
    total: 2,
    counts: { answered: 1 },
    seconds_left: expect.any(Number),
  });

  // The user opens the file, sorts it, adds a column, corrects an answer and saves.
  write('.~lock.towns-out.csv#', '');
  write('towns-out.csv', 'Note,Zip,City,answer\nvisit,3000,Bern,\n,0150,Oslo,Fjords\n');
  slow.open();
  const { code, json } = await running;
  expect([code, json.error.message]).toEqual([2, expect.stringContaining('is open in another program')]);
  rmSync(join(world.folder, '.~lock.towns-out.csv#'));

  await expect
    .poll(() => read('towns-out.csv'), EVENTUALLY)
    .toBe('Note,Zip,City,answer\nvisit,3000,Bern,Bears\n,0150,Oslo,Fjords\n');
  write('towns.csv', 'Zip;City\n1;Rome\n');
  expect((await fill(world, 'Describe %{city}.', 'towns.csv', 'towns-out.csv')).json.error.message).toContain(
    'has been edited',
  );
  expect(sendsOf(world, 'Describe Oslo.', 'Describe Bern.', 'Describe Rome.')).toEqual([1, 1, 0]);
});

test('a sheet that is filled in place asks only its new and changed rows when it is run again', async ({ world }) => {
  const { write, read, rows } = filesIn(world);
  write('own.csv', 'Word,answer\nash,a tree\nelm,\nelm,\n');
  const run = (...flags: string[]) => fill(world, 'Define %{Word}', 'own.csv', 'own.csv', ...flags);

  expect((await run()).json).toMatchObject({ state: 'captured', columns: ['answer 2'] });
  const [header, ash, ...elms] = read('own.csv').trim().split('\n');
  write('own.csv', [header, ...elms, 'fir,,', ash!.replace('ash', 'oak'), ''].join('\n'));
  const { stderr } = await run();

  expect(stderr).toContain('2 of 4 rows will be asked for being new or changed');
  expect(rows('own.csv').map((row) => row.join('|'))).toEqual([
    'Word|answer|answer 2',
    'elm||You said: Define elm',
    'elm||You said: Define elm',
    'fir||You said: Define fir',
    'oak|a tree|You said: Define oak',
  ]);
  expect(sendsOf(world, 'Define ash', 'Define elm', 'Define fir', 'Define oak')).toEqual([1, 2, 1, 1]);
  expect((await run('--dry-run')).json).toMatchObject({ total: 4, to_ask: 0 });
  expect((await run('--dry-run', '--effort', 'high')).json.warnings).toEqual([
    expect.stringContaining('4 of 4 rows will be asked anew'),
  ]);
});

test.runIf(isFullRun)(
  'a corrected prompt drops the unsent rows of the last run, and every row gets the packed files',
  async ({ world }) => {
    const { write, rows } = filesIn(world);
    write('typo.txt', 'one\ntwo\n');
    write('guide.md', 'Be brief, %{line}.\n');
    await world.call('account', { action: 'pause' });
    await fill(world, 'Splel %{line}', 'typo.txt', 'typo.csv', '--detach');
    const { stderr } = await fill(world, 'Spell %{line}', 'typo.txt', 'typo.csv', '--detach', '--files', 'guide.md');
    await world.call('account', { action: 'resume' });

    expect(stderr).toMatch(/2 of 2 rows will be asked anew[^]*2 rows of the last run had not been sent/);
    await expect.poll(() => rows('typo.csv').filter(([, answer]) => answer).length, EVENTUALLY).toBe(3);
    expect(sendsOf(world, 'Splel one', 'Splel two', 'Spell one', 'Spell two')).toEqual([0, 0, 1, 1]);
    expect(world.sends('Spell two')[0]!.text).toContain('Be brief, %{line}.');
  },
);

test('failed rows are asked again on request, and a batch is backed up, deleted and restored whole', async ({
  world,
}) => {
  const { write, read } = filesIn(world);
  world.site.script('Try b', FAILS);
  write('try.tsv', 'Name\tN\na\t1\nb\t2\n');
  const run = (...flags: string[]) => fill(world, 'Try %{Name}', 'try.tsv', 'tried.tsv', ...flags);

  const { code, json } = await run();
  expect([code, json]).toMatchObject([1, { can_retry: 1, failures: [{ count: 1, rows: [{ line: 3 }] }] }]);
  expect((await run()).code).toBe(1);
  expect((await run('--retry-failed')).code).toBe(1);
  world.site.script('Try b', { answer: 'At last' });
  expect(await world.call('retry', { id: json.id })).toMatchObject({ retried: 1 });

  const whole = 'Name\tN\tanswer\na\t1\tYou said: Try a\nb\t2\tAt last\n';
  await expect.poll(() => read('tried.tsv'), EVENTUALLY).toBe(whole);
  expect(sendsOf(world, 'Try a', 'Try b')).toEqual([1, 3]);

  const file = join(world.folder, 'backup.jsonl');
  await world.call('backup', { file });
  expect((await world.call('delete', { id: json.id })).deleted).toHaveLength(4);
  expect(readdirSync(world.paths.batches)).not.toContain(json.id);
  await world.call('restore', { file });
  expect(Buffer.from((await world.call('batch.sheet', { id: json.id })).base64, 'base64').toString()).toBe(whole);
});

test.runIf(isFullRun)("a schema's fields are the columns, also after a repair", async ({ world }) => {
  const { write, read } = filesIn(world);
  const properties = { low: { type: 'number' }, id: { type: 'integer' }, note: { type: 'string' } };
  write('schema.json', JSON.stringify({ type: 'object', properties, required: ['low'] }));
  write('cold.csv', 'Place,id\nNuuk,1\nAlert,2\n');
  world.site.script('', { answer: '{"low": -40}' });
  world.site.script('Low of Nuuk', { answer: '{"low": -7.5, "id": 12345678901234567890, "note": "-ish"}' });
  world.site.script('Low of Alert', { answer: 'Very cold.' });

  const { code } = await fill(world, 'Low of %{Place}', 'cold.csv', 'lows.csv', '--schema', 'schema.json');

  expect([code, read('lows.csv')]).toEqual([
    0,
    "Place,id,low,id 2,note\nNuuk,1,-7.5,12345678901234567890,'-ish\nAlert,2,-40,,\n",
  ]);
});
