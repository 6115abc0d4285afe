import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { gate, MARKED, say, testWith } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';
import { settledRun, startRun } from '../workflows/support.ts';

const test = testWith({ env: { SURF_RETENTION_DAYS: '0', SURF_ARCHIVE_AFTER_DAYS: '0' } });

const textOf = (file: string): string | false => existsSync(file) && readFileSync(file, 'utf8');

async function untilArchived(world: World, ...ids: string[]): Promise<void> {
  const hashes = ids.map((id) => `{surf}:${id.startsWith('w_') ? 'run' : 'round'}:${id}`);
  await expect.poll(() => world.redis().exists(hashes)).toBe(0);
}

test('an old round leaves Redis, is found by every command, and goes only when it is deleted', async ({
  world,
  prompt,
}) => {
  const ask = ['ask', prompt, '--key', 'old', '--label', 'kept', '--output', 'old.md', '--json'];
  const { id, response, conversation_url } = (await world.surf(ask)).json;
  await untilArchived(world, id);

  expect((await world.surf(['result', id])).stdout).toBe(`${response}\n`);
  expect((await world.call('rounds', { label: 'kept', text: prompt })).rounds).toMatchObject([{ id }]);
  await world.call('backup', { file: join(world.folder, 'backup.jsonl') });
  const next = await world.ended((await world.call('follow', { id, prompt: 'And then?' })).id);
  expect(next).toMatchObject({ state: 'captured', conversation_url });
  expect((await world.surf(ask)).json).toMatchObject({ id, response });
  expect(world.sends(prompt)).toHaveLength(1);

  expect((await world.surf(['delete', '--json'])).json.error.code).toBe('bad_usage');
  expect(await world.call('delete', { label: 'kept', older_than: '1d' })).toMatchObject({ deleted: [] });
  expect(await world.call('delete', { id, dry_run: true })).toMatchObject({ deleted: [id] });
  expect((await world.surf(['delete', id])).stdout).toBe(`${id}\n1 deleted.\n`);
  await expect(world.status(id)).rejects.toThrow('unknown_round');
  expect(existsSync(join(world.paths.receipts, id))).toBe(false);
  expect(textOf(join(world.folder, 'old.md'))).toBe(`${response}\n`);

  expect(await world.call('restore', { file: join(world.folder, 'backup.jsonl') })).toMatchObject({ restored: 1 });
  expect(await world.ended(id)).toMatchObject({ response });
});

test('a panel and a run are archived whole, and nothing that is still needed is deleted', async ({ world, prompt }) => {
  const panel = await world.ended(await world.ask(prompt, { provider: 'chatgpt,claude' }));
  await world.call('collected', { id: panel.id });
  const members: string[] = (await world.call('rounds', { panel: panel.id })).rounds.map(({ id }: any) => id);
  const steps = [{ tool: 'ask', args: { prompt: `Run ${prompt}` } }];
  const run = await settledRun(world, await startRun(world, steps, { key: 'run' }));
  await untilArchived(world, run.id, ...members);

  expect(await world.ended(panel.id)).toEqual(panel);
  expect(await settledRun(world, run.id)).toEqual(run);
  expect((await world.call('runs', { state: 'completed' })).runs).toMatchObject([{ id: run.id }]);
  expect(await startRun(world, steps, { key: 'run' })).toBe(run.id);
  expect(world.sends(`Run ${prompt}`)).toHaveLength(1);

  const running = await stalledRound(world, 'Running.');
  for (const id of [running.id, members[0]]) await expect(world.call('delete', { id })).rejects.toThrow('wrong_state');
  expect(await world.call('delete', { provider: 'claude' })).toMatchObject({ deleted: [], kept: [{}] });
  expect((await world.call('delete', { id: panel.id })).deleted.toSorted()).toEqual(members.toSorted());
  expect((await world.call('delete', { id: run.id })).deleted).toEqual([run.id]);
  expect(existsSync(join(world.paths.runs, run.id))).toBe(false);
  running.goOn();
});

test('a filter does not delete the start of a series whose rest stays', async ({ world }) => {
  const { id } = (await world.surf(['ask', 'Opening.', '--follow-up', 'Closing.', '--json'])).json;

  expect(await world.call('delete', { text: 'Opening.' })).toMatchObject({ deleted: [], kept: [{}] });
  expect((await world.call('delete', { id })).deleted).toHaveLength(2);
});

test('a delivery that is under way or owed is finished before its round is deleted', async ({ world, prompt }) => {
  const output = join(world.folder, 'owed.md');
  const { id, goOn, whole } = await stalledRound(world, prompt, { output });
  mkdirSync(output);
  goOn();
  await world.ended(id);

  rmSync(output, { recursive: true });
  expect((await world.call('delete', { id })).deleted).toEqual([id]);

  expect(textOf(output)).toBe(`${whole.response}\n`);
  expect(existsSync(join(world.paths.receipts, id))).toBe(false);
});

test('a batch writes each answer as it comes, and a rerun writes only what is missing', async ({ world }) => {
  const stall = gate();
  world.site.script('Slow.', { steps: [stall.pause, say('At last.'), MARKED] });
  writeFileSync(join(world.folder, 'b.jsonl'), '"Slow."\n{"prompt": "Quick.", "output": "quick.md"}\n');
  const [folder, own] = [join(world.folder, 'answers'), join(world.folder, 'quick.md')];
  const answers = () => (existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.md')) : []);
  const batch = () => world.surf(['ask', '--batch', 'b.jsonl', '--output-dir', 'answers', '--json']);

  const first = batch();
  await expect.poll(() => answers().map((name) => textOf(join(folder, name)))).toEqual(['You said: Quick.\n']);
  const edited = join(folder, answers()[0]!);
  writeFileSync(edited, 'Edited.');
  stall.open();
  const ids: string[] = (await first).json.rounds.map(({ id }: any) => id);
  for (const id of ids) await world.call('collected', { id });
  await untilArchived(world, ...ids);
  const slow = join(folder, `${ids[0]}.md`);
  for (const file of [slow, own]) rmSync(file);

  expect((await batch()).code).toBe(0);
  expect([slow, own, edited].map(textOf)).toEqual(['At last.\n', 'You said: Quick.\n', 'Edited.']);
  expect([...world.sends('Slow.'), ...world.sends('Quick.')]).toHaveLength(2);
});

test('while one file is owed, status and doctor say so, and the others are not written again', async ({
  world,
  prompt,
}) => {
  const output = join(world.folder, 'once.md');
  const { id, goOn } = await stalledRound(world, prompt, { output });
  const receipt = join(world.paths.receipts, id);
  writeFileSync(receipt, 'a file where the folder should be');
  goOn();
  expect(await world.ended(id)).toMatchObject({ error: { code: 'output_unwritable' } });
  writeFileSync(output, 'Edited.');

  expect((await world.surf(['status'])).stdout).toContain(`${id}: ${receipt} cannot be written`);
  expect((await world.status(id)).warnings).toEqual([expect.stringContaining(receipt)]);
  const { checks } = (await world.surf(['doctor', '--json'])).json;
  expect(checks).toContainEqual(expect.objectContaining({ name: 'owed file', ok: false }));

  rmSync(receipt);
  await expect.poll(async () => (await world.call('status')).owed_files).toEqual([]);
  expect([textOf(output), existsSync(join(receipt, 'receipt.json'))]).toEqual(['Edited.', true]);
});

test('an owed file does not replace one that has come since', async ({ world, prompt }) => {
  const output = join(world.folder, 'late.md');
  const { id, goOn } = await stalledRound(world, prompt, { output });
  mkdirSync(output);
  goOn();
  await world.ended(id);

  await expect.poll(world.sabotage('before:writeFiles', 'SIGSTOP')).toBe(true);
  rmSync(output, { recursive: true });
  writeFileSync(output, 'Newer.');
  world.signal('daemon', 'SIGCONT');

  await expect.poll(async () => (await world.call('status')).owed_files).toEqual([]);
  expect(textOf(output)).toBe('Newer.');
});

test('restore refuses a backup in which anything has been altered', async ({ world, prompt }) => {
  await world.ended(await world.ask(prompt, { label: 'sealed' }));
  const file = join(world.folder, 'altered.jsonl');
  await world.call('backup', { file });
  const whole = readFileSync(file, 'utf8');
  const unsealed = whole.replaceAll(/,"sha256":"\w+"\}$/gm, '}');

  for (const [text, why] of [
    [unsealed.replace(`You said: ${prompt}`, 'Altered.'), 'the answer is not'],
    [unsealed.replace(`"answer":"You said: ${prompt}"`, '"answer":null'), 'the answer is not'],
    [unsealed.replace(`"prompt":"${prompt}"`, '"prompt":"Altered."'), 'the prompt is not'],
    [whole.replace('sealed', 'altered'), 'has been altered at line'],
  ] as const) {
    writeFileSync(file, text);
    await expect(world.call('restore', { file })).rejects.toThrow(why);
  }
});
