import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect } from 'vitest';
import { start } from '../cli/shell.ts';
import { testWith } from '../support/fixtures.ts';

const root = resolve(import.meta.dirname, '../..');

/** `run` runs Node in a project that has the package installed, and has these files. */
const test = testWith({ cold: true }).extend<{
  run: (files: Record<string, string>, ...args: string[]) => ReturnType<typeof start>['done'];
}>({
  run: ({ fileWorld: { folder, env }, task }, use) => {
    const cwd = join(folder, task.id);
    mkdirSync(join(cwd, 'node_modules'), { recursive: true });
    symlinkSync(root, join(cwd, 'node_modules', 'surf-engine'));
    return use((files, ...args) => {
      for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
      return start([process.execPath, ...args], { cwd, env }).done;
    });
  },
});

test('a module starts the engine, gets its answer and its file, and ends by itself', async ({ world, run, task }) => {
  const program = `
    import { connect } from 'surf-engine';
    const surf = await connect();
    console.log((await surf.ask('Hello', { output: 'answer.md' })).response);`;

  expect(await run({ 'main.mjs': program }, 'main.mjs')).toEqual({ code: 0, stdout: 'You said: Hello\n', stderr: '' });
  expect(readFileSync(join(world.folder, task.id, 'answer.md'), 'utf8')).toBe('You said: Hello\n');
});

test("files to attach are found from the program's folder", async ({ world, run, prompt }) => {
  await world.surf(['account', 'pause']);
  const program = `
    import { connect } from 'surf-engine';
    const surf = await connect();
    const { id, attachments } = await surf.call('ask', { prompt: '${prompt}', file: ['notes.txt'] });
    await surf.call('cancel', { id });
    console.log(attachments[0].name);`;

  const ran = await run({ 'main.mjs': program, 'notes.txt': 'Notes.' }, 'main.mjs');
  await world.call('account', { action: 'resume' });

  expect(ran).toEqual({ code: 0, stdout: 'notes.txt\n', stderr: '' });
});

test('files are packed as context, and a secret is refused, as by the command', async ({ world, run, prompt }) => {
  const program = `
    import { connect } from 'surf-engine';
    const surf = await connect();
    const tell = (error) => console.log(error.failure.code);
    await surf.ask('${prompt}', { files: ['.env'] }).catch(tell);
    await surf.call('ask', { prompt: '${prompt}', file: ['.env'] }).catch(tell);
    await surf.ask('${prompt}', { files: ['*.rs'] }).catch(tell);
    await surf.ask('${prompt}', { files: ['*.txt', '!old.txt'], context_text: 'An aside.' });`;
  const files = { 'main.mjs': program, '.env': 'KEY=1', 'new.txt': 'New notes.', 'old.txt': 'Old notes.' };

  const ran = await run(files, 'main.mjs');

  expect(ran).toEqual({ code: 0, stdout: 'sensitive_blocked\nsensitive_blocked\nno_files_matched\n', stderr: '' });
  const sent = world.site.ledger.filter(({ text }) => text.includes(prompt));
  expect(sent.map(({ text }) => text.match(/\w+ notes|An aside/g))).toEqual([['New notes', 'An aside']]);
});

test('a program outlives the death of the daemon, and its prompt is sent once', async ({ world, run, prompt }) => {
  const hasDied = world.sabotage('after:enqueue');
  const program = `
    import { connect } from 'surf-engine';
    await (await connect()).ask('${prompt}', { again: true });`;

  expect((await run({ 'main.mjs': program }, 'main.mjs')).code).toBe(0);
  expect([hasDied(), world.sends(prompt).length]).toEqual([true, 1]);
});

test('CommonJS gets failures as SurfErrors, those of a round too', async ({ world, run, prompt }) => {
  world.site.set({ access: 'login' });
  const program = `
    const { connect, SurfError } = require('surf-engine');
    const tell = (error) => console.log(error instanceof SurfError, error.name, error.code, error.failure.code);
    connect().then(async (surf) => {
      await surf.call('status', { id: 'nosuchround' }).catch(tell);
      await surf.ask('${prompt}').catch(tell);
    });`;

  expect((await run({ 'main.cjs': program }, 'main.cjs')).stdout).toBe(
    'true SurfError unknown_round unknown_round\ntrue SurfError signed_out signed_out\n',
  );
});

test("the declarations check a consumer's calls, in both module systems", async ({ run }) => {
  const consumer = `
    import { connect, type RoundView } from 'surf-engine';
    export async function main(): Promise<[string, RoundView['state']]> {
      const surf = await connect({ env: { SURF_PROFILE: 'work' } });
      const { id, state } = await surf.call('ask', { prompt: 'Hello', deadline: '5m' });
      await surf.ask('Review this.', { files: ['src/**/*.ts'], transport: 'upload' });
      await surf.call('watch', { id }, { onUpdate: ({ revision }) => revision.toFixed() });
      // @ts-expect-error
      await surf.call('ask', { promt: 'Hello' });
      // @ts-expect-error
      await surf.call('demo', {});
      // @ts-expect-error
      state === 'finished';
      return [(await surf.answer(id)).response, state];
    }`;
  const tsconfig = JSON.stringify({ compilerOptions: { strict: true, noEmit: true, module: 'node16', types: [] } });
  const files = { 'main.mts': consumer, 'other.cts': consumer, 'tsconfig.json': tsconfig };

  expect(await run(files, join(root, 'node_modules/typescript/bin/tsc'))).toMatchObject({ code: 0, stdout: '' });
});
