import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect } from 'vitest';
import { MAX_XLSX_CELL_CHARS } from '../../src/base/limits.ts';
import { openTable } from '../../src/sheets/index.ts';
import { keys } from '../../src/store/keys.ts';
import { connectMcp } from '../agents/client.ts';
import { DIST } from '../support/cli.ts';
import { gate, isFullRun, MARKED, say, testWith } from '../support/fixtures.ts';
import { authorizedClient, listening } from '../support/remote.ts';
import { settledRun, startRun } from '../workflows/support.ts';
import { filesIn } from './support.ts';

const test = testWith({ env: listening });
const answered = (verb: string) => `City,answer\nOslo,You said: ${verb} Oslo\n`;

test('MCP, HTTP, the typed client and a workflow each fill a sheet', async ({ world }) => {
  const { write, read } = filesIn(world);
  write('in.csv', 'City\nOslo\n');
  const asking = (verb: string) => ({
    prompt: `${verb} %{City}`,
    batch: join(world.folder, 'in.csv'),
    output: join(world.folder, `${verb}.csv`),
  });
  const url = new URL((await world.call('dashboard', { scope: 'full' })).url);
  const post = async (command: string, input: object): Promise<any> =>
    (await fetch(`${url.origin}/api/${command}${url.search}`, { method: 'POST', body: JSON.stringify(input) })).json();
  const surf = await createRequire(import.meta.url)(join(DIST, 'client.cjs')).connect({ env: world.env });
  const { call } = await connectMcp(world);

  const outcomes = await Promise.all([
    call('surf_ask', asking('Mcp')),
    post('ask', asking('Http')).then(({ id }) => post('result', { id, wait: true })),
    surf.batch(asking('Typed').batch, asking('Typed')),
    startRun(world, [{ tool: 'ask', args: { ...asking('Step'), prompt: 'Step %%{City}' } }]).then((id) =>
      settledRun(world, id),
    ),
  ]);

  expect(outcomes.map(({ state, error }) => error ?? state)).toEqual(['captured', 'captured', 'captured', 'completed']);
  for (const verb of ['Mcp', 'Http', 'Typed', 'Step']) expect(read(`${verb}.csv`)).toBe(answered(verb));
  write('mine.csv', 'My own\n');
  expect((await call('surf_ask', asking('mine'))).error.message).toContain('exists, and is not from this batch');
});

test.runIf(isFullRun)(
  "a remote client's sheet is filled, and what its user types meanwhile stays",
  async ({ world }) => {
    using client = await authorizedClient(world, 'rounds');
    const { write, read } = filesIn(client);
    const slow = gate();
    world.site.script('Far Bern', { steps: [slow.pause, say('Bears'), MARKED] });
    write('in.csv', 'City\nOslo\nBern\n');
    const command = ['ask', 'Far %{City}', '--batch', 'in.csv', '--output', 'out.csv'];

    await client.surf([...command, '--detach']);
    await expect
      .poll(async () => (await client.surf(['result', 'last']), read('out.csv')), { timeout: 60_000 })
      .toBe(`${answered('Far')}Bern,\n`);
    write('out.csv', 'City,answer\nBern,\nOslo,Mine\n');
    slow.open();
    expect((await client.surf(['result', 'last', '--wait'])).stderr).toContain('was left as it is: it has been edited');

    const rerun = await client.surf(command);
    expect(rerun.code, rerun.stderr).toBe(0);
    expect(read('out.csv')).toBe('City,answer\nBern,Bears\nOslo,Mine\n');
    expect(['Far Oslo', 'Far Bern'].map((prompt) => world.sends(prompt).length)).toEqual([1, 1]);
  },
);

test.runIf(isFullRun)(
  'an answer that is too long for a cell says where the rest is, and stays when its round is deleted',
  async ({ world }) => {
    filesIn(world).write('long.csv', 'City\nOslo\nBern\n');
    world.site.script('Long Oslo', { answer: 'word '.repeat(7000) });
    const output = join(world.folder, 'long.xlsx');
    const cell = async () =>
      (await openTable(readFileSync(output), 'xlsx', { name: output, columns: ['City'] })).rows[1]![1]!;

    const { id, rounds } = await world.call('ask', {
      prompt: 'Long %{City}',
      batch: join(world.folder, 'long.csv'),
      output,
    });
    const { warnings } = await world.call('result', { id, wait: true });
    await world.call('delete', { id: rounds[0].id });
    await world.call('result', { id, output });

    expect(warnings).toEqual([expect.stringContaining('1 row had more than')]);
    expect(await cell()).toHaveLength(MAX_XLSX_CELL_CHARS);
    expect(await cell()).toContain(`surf result ${rounds[0].id}`);
  },
);

test('a row whose delivery is unknown is not asked again, however the others are', async ({ world }) => {
  filesIn(world).write('doubt.csv', 'City\nOslo\n');
  const lost = gate();
  world.site.script('Doubt Oslo', { beforeAccepting: lost.opened });
  const requested = once(world.site.events, 'request');
  const command = ['ask', 'Doubt %{City}', '--batch', 'doubt.csv', '--output', 'doubt.csv', '--json'];
  const waiting = world.surf(command);
  await requested;
  await world.person.close(await world.person.siteTab());
  const { code, json } = await waiting;
  lost.open();
  await world.call('cancel', { id: json.id });

  const again = await world.surf([...command, '--retry-failed']);

  expect([code, json.failures]).toMatchObject([4, [{ code: 'delivery_not_proven', can_retry: 0 }]]);
  expect([again.code, again.json.error.hint]).toEqual([1, expect.stringContaining('The site may have 1')]);
  expect(await world.call('retry', { id: json.id })).toMatchObject({ retried: 0 });
  expect(world.sends('Doubt Oslo')).toEqual([]);
});

test('rows that are stored together wait in the order of the file, around those that are there already', async ({
  world,
}) => {
  await world.call('account', { action: 'pause', provider: 'kimi' });
  const prompts = Array.from({ length: 120 }, (_, at) => `Row ${at}.`);
  const queue = (rows: string[]) => {
    filesIn(world).write('order.jsonl', rows.map((row) => JSON.stringify(row)).join('\n'));
    return world.call('ask', { batch: join(world.folder, 'order.jsonl'), provider: 'kimi' });
  };
  const idsOf = ({ rounds }: { rounds: { id: string }[] }) => rounds.map(({ id }) => id);

  const [early] = idsOf(await queue([prompts[70]!]));
  const batch = await queue(prompts);

  const ids = idsOf(batch);
  const waiting = await world.redis().zrange(keys.waiting(`${(await world.status(early!)).profile}/kimi`), '0', '-1');
  expect([batch.queued, ids[70]]).toEqual([119, early]);
  expect(waiting).toEqual([early, ...ids.toSpliced(70, 1)]);
  expect(await Promise.all(ids.map(async (id) => (await world.status(id)).title))).toEqual(prompts);
});
