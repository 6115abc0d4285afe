import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { gate, isFullRun, MARKED, say, test as base } from '../support/fixtures.ts';
import { authorizedClient, listening } from '../support/remote.ts';
import type { World } from '../support/world.ts';
import { saveFile, settledRun, startRun } from '../workflows/support.ts';

const fenced = (json: string) => `Here it is:\n\n\`\`\`json\n${json}\n\`\`\`\n\nAnything else?`;

/** A schema whose one field no other test has, so that its repair can be scripted and counted. */
function caseFor(world: World, prompt: string) {
  const field = `n${/\d+/.exec(prompt)![0]}`;
  const opening = `The answer cannot be used. Its JSON does not match the schema: /${field} `;
  const schema = { type: 'object', properties: { [field]: { type: 'integer' } }, required: [field] };
  const [good, bad] = [`{"${field}": 7}`, `{"${field}": "seven"}`];
  world.site.script(prompt, { answer: fenced(bad) });
  world.site.script(opening, { answer: fenced(good) });
  return {
    field,
    schema,
    file: saveFile(world, `${field}.json`, `\uFEFF// A count\r\n${JSON.stringify(schema)}`),
    good,
    bad,
    value: { [field]: 7 },
    opening,
    repairs: () => world.site.ledger.filter(({ text }) => text.startsWith(opening)),
  };
}

const test = base.extend<{ one: ReturnType<typeof caseFor> }>({
  one: ({ world, prompt }, use) => use(caseFor(world, prompt)),
});

test('an answer that matches is printed and saved as its value, with every digit', async ({ world, prompt, one }) => {
  const text = `{"${one.field}": 12345678901234567890}`;
  world.site.script(prompt, { answer: fenced(text) });

  const asked = await world.surf(['ask', prompt, '--schema', one.file, '--output', 'value.json']);

  expect(asked).toMatchObject({ code: 0, stdout: `${text}\n` });
  expect(readFileSync(join(world.folder, 'value.json'), 'utf8')).toBe(`${text}\n`);
  expect(world.sends(prompt)).toMatchObject([{ text: expect.stringContaining(JSON.stringify(one.schema)) }]);
  const id = /Round (\w+)/.exec(asked.stderr)![1]!;
  expect(await world.status(id)).toMatchObject({ response: fenced(text), value_text: text });
  expect(await world.surf(['verify', id])).toMatchObject({ code: 0 });
});

test('the engine asks for one repair, whoever waits and whatever is killed', async ({ world, prompt, one }) => {
  const answer = gate();
  world.site.script(one.opening, { steps: [answer.pause, say(one.good), MARKED] });
  const command = ['ask', prompt, '--schema', one.file, '--output', 'repaired.json'];

  const id = (await world.surf([...command, '--detach'])).stdout.trim();
  const followUp = await world.call('follow', { id, prompt: `After ${prompt}` });
  await expect.poll(() => one.repairs().length).toBe(1);
  const waiting = [world.start(command), world.start(['result', id, '--wait'])];
  await waiting[0]!.printed('stderr', /Attached/);
  world.signal('daemon', 'SIGKILL');
  answer.open();

  for (const { done } of waiting) expect(await done).toMatchObject({ code: 0, stdout: `${one.good}\n` });
  expect(await world.ended(followUp.id)).toMatchObject({ state: 'captured' });
  expect(readFileSync(join(world.folder, 'repaired.json'), 'utf8')).toBe(`${one.good}\n`);
  const [first] = world.sends(prompt);
  expect(world.site.ledger.filter(({ conversationId }) => conversationId === first!.conversationId)).toEqual([
    first,
    ...one.repairs(),
    ...world.sends(`After ${prompt}`),
  ]);
  expect([world.sends(prompt).length, one.repairs().length]).toEqual([1, 1]);
  // Without its first round, a deleted repair cannot be queued again.
  expect((await world.call('delete', { id: `${id}r`, dry_run: true })).deleted).toHaveLength(2);
});

test('a repair that fails too ends it, and the text is kept', async ({ world, prompt, one }) => {
  world.site.script(one.opening, { answer: `Again: ${one.bad}` });

  const asked = await world.surf(['ask', prompt, '--schema', one.file, '--json']);

  expect(asked.code).toBe(1);
  expect(asked.json).toMatchObject({ error: { code: 'schema_mismatch' }, partial_response: `Again: ${one.bad}` });
  expect(asked.json).not.toHaveProperty('value');
  expect(await world.ended(asked.json.parent_id)).toMatchObject({ id: asked.json.id, state: 'failed' });
  expect(one.repairs()).toHaveLength(1);
});

test('a bad schema is refused, and nothing is sent', async ({ world, prompt, one }) => {
  const example = saveFile(world, 'example.json', { name: 'Oslo' });

  expect(await world.surf(['ask', prompt, '--schema', example, '--json'])).toMatchObject({
    code: 2,
    json: { error: { code: 'bad_schema' } },
  });
  await expect(world.ask(prompt, { schema: one.file })).rejects.toThrow(/as an object/);
  await expect(world.ask(prompt, { schema: { type: 'text' }, follow_up: ['More'] })).rejects.toThrow(/bad_schema/);
  expect((await world.call('rounds', { text: prompt })).rounds).toEqual([]);
});

test('code is not guessed at, and a block can be taken afterwards', async ({ world, prompt }) => {
  world.site.script(prompt, { answer: '```js\none();\n```\n\nOr:\n\n```js\ntwo();\n```' });

  const { error, id } = await world.ended(await world.ask(prompt, { extract: 'code' }));

  expect(error).toMatchObject({ code: 'extract_failed', hint: expect.stringContaining('--block') });
  const taken = await world.surf(['result', id, '--extract', 'code', '--block', '2']);
  expect(taken).toMatchObject({ code: 0, stdout: 'two();\n' });
});

test("a workflow uses a repaired value's fields", async ({ world, prompt, one }) => {
  const id = await startRun(world, [
    { tool: 'ask', args: { prompt, schema: `${one.field}.json` }, as: 'count' },
    { tool: 'follow', args: { id: '%{count._round.id}', prompt: `Got %{count.${one.field}}` } },
  ]);

  expect(await settledRun(world, id)).toMatchObject({ state: 'completed', output: 'You said: Got 7' });
  expect(one.repairs()).toHaveLength(1);
});

test.runIf(isFullRun)("a panel's value has each site's, and the judge's", async ({ world, prompt, one }) => {
  world.site.script(prompt, { answer: one.good }, 'claude');
  world.site.script('Several assistants', { answer: `They agree.\n\n${fenced(one.good)}` });

  const asked = await world.surf([
    'ask',
    prompt,
    '--schema',
    one.file,
    '--provider',
    'chatgpt,claude',
    '--judge',
    'claude',
  ]);

  expect(asked.json).toEqual({ chatgpt: one.value, claude: one.value, judge: one.value });
  expect(one.repairs()).toHaveLength(1);
});

test.runIf(isFullRun)(
  "a batch's row is repaired once, however often the batch is run",
  async ({ world, prompt, one }) => {
    const rows = saveFile(world, 'rows.jsonl', JSON.stringify({ prompt, output: 'row.json' }));

    for (const folder of ['first', 'second']) {
      const asked = await world.surf(['ask', '--batch', rows, '--schema', one.file, '--output-dir', folder]);
      const { rounds } = JSON.parse(readFileSync(join(world.folder, folder, 'index.json'), 'utf8'));
      expect(asked.code).toBe(0);
      expect(readFileSync(join(world.folder, folder, rounds[0].file), 'utf8')).toBe(`${one.good}\n`);
    }

    expect(readFileSync(join(world.folder, 'row.json'), 'utf8')).toBe(`${one.good}\n`);
    expect([world.sends(prompt).length, one.repairs().length]).toEqual([1, 1]);
  },
);

test.runIf(isFullRun)(
  'a restored round asks for no repair again, and finds the one that it had',
  async ({ world, ownWorld, prompt, one }) => {
    const id = await world.ask(prompt, { schema: one.schema });
    await world.ended(id);
    const file = join(world.folder, 'all.backup');
    await world.call('backup', { file });
    const other = await ownWorld();

    await other.call('restore', { file });

    expect(await other.ended(id)).toMatchObject({ value: one.value });
    expect(other.site.ledger).toEqual([]);
  },
);

test.runIf(isFullRun)(
  'a remote client sends its schema, and gets the repaired value in its file',
  async ({ ownWorld, prompt }) => {
    const world = await ownWorld({ env: listening });
    const one = caseFor(world, prompt);
    using client = await authorizedClient(world, 'rounds');

    const asked = await client.surf(['ask', prompt, '--schema', one.file, '--output', 'value.json', '--detach']);

    expect(await client.surf(['result', asked.stdout.trim(), '--wait'])).toMatchObject({
      code: 0,
      stdout: `${one.good}\n`,
    });
    expect(readFileSync(join(client.folder, 'value.json'), 'utf8')).toBe(`${one.good}\n`);
  },
);

test.runIf(isFullRun)('the last round of a series is checked', async ({ world, prompt, one }) => {
  const id = await world.ask(`Before ${prompt}`, { follow_up: [prompt], schema: one.schema });

  expect(await world.ended(id)).toMatchObject({ value: one.value });
  expect(world.sends(`Before ${prompt}`)[0]!.text).not.toContain('Schema');
});

test.runIf(isFullRun)('an agent gets the value, once', async ({ world, prompt, one }) => {
  const { call } = await connectMcp(world);

  const reply = await call('surf_ask', { prompt, schema: one.schema });

  expect(reply).toMatchObject({ isError: false, value: one.value });
  expect(reply.texts.join().match(new RegExp(`"${one.field}`, 'g'))).toHaveLength(1);
});

test.runIf(isFullRun).for(['before', 'after'])(
  'a daemon that dies %s it queues a repair sends one',
  async (side, { world, prompt, one }) => {
    const answer = gate();
    world.site.script(prompt, { steps: [answer.pause, say(one.bad), MARKED] });
    const id = await world.ask(prompt, { schema: one.schema });
    const hasDied = world.sabotage(`${side}:dispatched`);
    answer.open();

    await expect.poll(() => one.repairs().length).toBe(1);
    expect(await world.ended(id)).toMatchObject({ value: one.value });
    expect([hasDied(), one.repairs().length]).toEqual([true, 1]);
  },
);
