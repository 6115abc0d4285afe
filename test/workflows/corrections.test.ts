import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { httpOf } from '../http/support.ts';
import { DIST } from '../support/cli.ts';
import { isFullRun, say, testWith } from '../support/fixtures.ts';
import { authorizedClient, listening } from '../support/remote.ts';
import { resumed, saveFile, settledRun, startRun } from './support.ts';

const test = testWith({ env: listening });

const ask = (prompt: string, extras: object = {}, args: object = {}) => ({
  tool: 'ask',
  args: { prompt, ...args },
  ...extras,
});
/** A workflow whose second step fails unless `part` is `n`. */
const reading = (part: string, first = 1) => ({ steps: [{ set: { x: { n: first } } }, { yield: `%{x.${part}}` }] });

test('a corrected file goes on from the typo, and one that changes a finished step changes nothing', async ({
  world,
  prompt,
}) => {
  const flow = (first: string, part: string) =>
    saveFile(world, 'flow.json', { steps: [ask(first, { as: 'answer' }), { yield: `%{answer.${part}}` }] });
  const { json: failed } = await world.surf(['do', '--file', flow(prompt, 'provder'), '--json'], { stdin: 'Piped.' });
  const before = await world.call('show', { id: failed.id });
  expect(failed.error.hint).toContain('--file');

  const refused = await world.surf(['resume', failed.id, '--file', flow('Another.', 'provider')]);
  expect(refused.stderr).toContain(`[workflow_changed] The step "ask ${prompt}" has finished`);
  expect(await world.call('show', { id: failed.id })).toEqual(before);

  expect(await world.surf(['resume', failed.id, '-f', flow(prompt, 'provider')])).toMatchObject({
    code: 0,
    stdout: 'chatgpt\n',
  });
  expect(world.sends(prompt)).toMatchObject([{ text: expect.stringContaining('Piped.') }]);
});

test('a prompt that may have been sent goes again only if it has changed', async ({ world, prompt }) => {
  world.site.script(prompt, { steps: [say('One, tw'), { kind: 'end', how: 'max_tokens' }] });
  const id = await startRun(world, [ask(prompt)]);
  expect(await settledRun(world, id)).toMatchObject({ state: 'failed', error: { details: { remedy: 'resend' } } });

  for (const steps of [
    [ask(`${prompt}\n`, { as: 'renamed' })],
    [{ sleep: 0 }, ask(prompt)],
    [ask('Before.'), ask(prompt)],
  ])
    await expect(world.call('resume', { id, definition: { steps } })).rejects.toThrow('may have reached the site');

  expect(await resumed(world, id, { definition: { steps: [ask('Shorter.')] } })).toMatchObject({
    output: 'You said: Shorter.',
  });
  expect(world.sends(prompt)).toHaveLength(1);
});

test('a correction keeps given arguments, takes new defaults, and answers no question', async ({ world }) => {
  const flow = (late: string, output: string) => ({
    args: { early: { required: true }, late: { default: late } },
    steps: [{ set: { x: '%{early}' } }, { approve: 'Go?' }],
    output,
  });
  const id = await startRun(world, flow('typo', ''), { args: { early: 'given' }, key: 'arguments' });
  await settledRun(world, id);
  const definition = flow('right', '%{early} %{late}');

  await expect(world.call('resume', { id, definition, args: { early: 'other' } })).rejects.toThrow(
    'another value of the argument "early"',
  );
  expect(await resumed(world, id, { definition })).toMatchObject({ state: 'needs_human' });

  expect(await startRun(world, definition, { args: { early: 'given' }, key: 'arguments' })).toBe(id);
  expect(await resumed(world, id)).toMatchObject({ output: 'given right' });
});

test('MCP, HTTP and the typed client correct a run too', async ({ world }) => {
  const [mcp, http] = await Promise.all([connectMcp(world), httpOf(world)]);
  const surf = await createRequire(import.meta.url)(join(DIST, 'client.cjs')).connect({ env: world.env });
  const ways = [
    (id: string, definition: object) => mcp.call('surf_resume', { id, definition }),
    (id: string, definition: object) => http.post('resume', { id, definition }),
    (id: string, definition: object) => surf.call('resume', { id, file: saveFile(world, 'typed.json', definition) }),
  ];
  for (const [index, correct] of ways.entries()) {
    const { id } = await settledRun(world, await startRun(world, reading('typo', index)));
    await correct(id, reading('n', index));
    expect(await settledRun(world, id)).toMatchObject({ state: 'completed', output: index });
  }
  const args = { password: {} };
  const { id } = await settledRun(
    world,
    await startRun(world, { args, ...reading('typo') }, { args: { password: 'plum' } }),
  );
  expect((await mcp.call('surf_resume', { id, definition: { args, ...reading('n') } })).texts.join()).toContain(
    'secrets',
  );
});

test("a remote client's correction brings the files that it reads, and takes those that it writes", async ({
  world,
}) => {
  using client = await authorizedClient(world, 'rounds');
  const file = (name: string) => join(client.folder, name);
  writeFileSync(file('name.txt'), 'own.md');
  writeFileSync(file('own.md'), 'Mine.');
  const steps = 'file.read name.txt --as name | file.write out/copy.txt | file.write %{name} Theirs';
  const { json: failed } = await client.surf(['do', 'file.read nmae.txt', '--json']);

  const { code, stderr } = await client.surf(['resume', failed.id, '--workflow', steps]);

  expect(code, stderr).toBe(0);
  expect(readFileSync(file('out/copy.txt'), 'utf8')).toBe('own.md');
  // The host chose that name, so its file replaces nothing.
  expect(readFileSync(file('own.md'), 'utf8')).toBe('Mine.');
  expect(readFileSync(/the run's file is (.*)\.$/m.exec(stderr)![1]!, 'utf8')).toBe('Theirs');
});

test.runIf(isFullRun)(
  "a fan-out's rounds that failed on a typo are all asked once, through a crash and a backup",
  async ({ world, ownWorld, prompt }) => {
    const flow = (model?: string) => ({
      steps: [
        { each: ['a', 'b', 'c'], limit: 3, collect: 'all', steps: [ask(`${prompt} %{item}`, {}, { model })] },
        { approve: 'Go?' },
      ],
    });
    const id = await startRun(world, flow('gpt-nonesuch'));
    await settledRun(world, id);
    await expect
      .poll(async () => (await world.call('rounds', { label: id })).rounds.every(({ ended_at }: any) => ended_at))
      .toBe(true);
    world.sabotage('before:step.queued');

    expect(await resumed(world, id, { definition: flow() })).toMatchObject({ state: 'needs_human', steps_done: 3 });
    expect(['a', 'b', 'c'].map((item) => world.sends(`${prompt} ${item}`).length)).toEqual([1, 1, 1]);

    const [other, backup] = [await ownWorld(), join(world.folder, 'backup.jsonl')];
    await world.surf(['backup', backup]);
    await other.surf(['restore', backup]);
    expect((await other.call('show', { id })).nodes).toMatchObject(
      (await world.call('show', { id })).nodes.map(({ title }: any) => ({ title })),
    );
  },
);
