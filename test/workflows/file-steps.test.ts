import { existsSync, mkdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { isFullRun, test } from '../support/fixtures.ts';
import { saveFile, settledRun, startRun } from './support.ts';

const read = (path: string, format = 'text', as = 'got') => ({ tool: 'file.read', args: { path, format }, as });
const write = (path: string, content: unknown = 'Text') => ({ tool: 'file.write', args: { path, content } });

test('files are read as text, lines or JSON, and written as text or JSON', async ({ world }) => {
  saveFile(world, 'towns.txt', '\uFEFFOslo\r\n\r\nSan José \r\n');
  const steps = [
    read('../towns.txt', 'lines', 'towns'),
    { each: '%{towns}', steps: [write('%{out}/%{item}.json', { town: '%{item}' })] },
    read('%{out}/San José.json', 'json'),
    write('last.txt', '%{got.town}'),
  ];
  const args = { out: join(world.folder, 'towns') };
  const folder = join(world.folder, 'work');

  const run = await settledRun(world, await startRun(world, { args: { out: {} }, steps }, { args, folder }));

  expect(run.output).toEqual({ path: join(folder, 'last.txt'), bytes: 9 });
  expect(readFileSync(join(args.out, 'Oslo.json'), 'utf8')).toBe('{\n  "town": "Oslo"\n}\n');
});

test('a long id in a JSON file keeps its digits', async ({ world }) => {
  writeFileSync(join(world.folder, 'ids.json'), '// "Ids\n[12345678901234567891, 7]');

  const run = await settledRun(world, await startRun(world, [read(join(world.folder, 'ids.json'), 'json')]));

  expect(run.output).toEqual(['12345678901234567891', 7]);
});

test("a path from a step's value stays in the run's folder", async ({ world }) => {
  const folder = join(world.folder, 'confined');
  mkdirSync(folder);
  symlinkSync(world.folder, join(folder, 'link'));
  const outside = saveFile(world, 'outside.txt', 'Kept');
  const paths = ['../outside.txt', outside, 'link/outside.txt', '.git/hooks/pre-commit', 'sub/inside.txt'];
  writeFileSync(join(folder, 'paths.txt'), paths.join('\n'));
  const tried = [write('%{path}'), write('./%{path|raw}'), read('%{path}')].map((step) => ({
    try: [step, { yield: 'done' }],
    catch: [{ yield: '%{error.code}' }],
  }));
  const inner = [{ set: { path: '%{item}' } }, { parallel: tried, limit: 1, collect: 'codes' }];
  const steps = [read('paths.txt', 'lines'), { each: '%{got}', collect: 'all', steps: inner }];

  const { output } = await settledRun(world, await startRun(world, steps, { folder }));

  const refused = ['bad_value', 'bad_value', 'bad_value'];
  expect(output).toEqual([refused, ['bad_value', 'done', 'bad_value'], refused, refused, ['done', 'done', 'done']]);
  const saving = [read('paths.txt', 'lines'), { tool: 'ask', args: { prompt: 'Well?', output: '%{got.1}' } }];
  expect((await settledRun(world, await startRun(world, saving, { folder }))).error?.code).toBe('bad_value');
  expect(readFileSync(outside, 'utf8')).toBe('Kept');
});

test('what cannot be read or written fails its step, and says why', async ({ world }) => {
  truncateSync(saveFile(world, 'large.txt', ''), 17 * 1024 * 1024);
  saveFile(world, 'broken.json', '{\n"a": }');
  saveFile(world, 'binary', 'a\0b');
  const failing = [
    read('missing'),
    read('.'),
    read('large.txt'),
    read('binary'),
    read('broken.json', 'json'),
    write('.'),
    write('empty', '%{absent}'),
  ];
  const parallel = failing.map((step) => ({ try: [step], catch: [{ yield: '%{error.message}' }] }));

  const { output } = await settledRun(
    world,
    await startRun(world, { args: { absent: {} }, steps: [{ parallel, collect: 'why' }] }),
  );

  const causes = ['no such file', 'not a regular file', '16 MB', 'a NUL', 'line 2', 'a folder', 'no value'];
  expect(output).toEqual(causes.map((cause) => expect.stringContaining(cause)));
  expect(existsSync(join(world.folder, 'empty'))).toBe(false);
});

test('a secret is read only if the step allows it', async ({ world }) => {
  saveFile(world, '.env', 'A=plum');
  saveFile(world, 'token.txt', `ghp_${'aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6'}`);
  const allowed = { tool: 'file.read', args: { path: '.env', allow_sensitive: true } };
  const parallel = [read('.env'), read('token.txt'), allowed].map((step) => ({
    try: [step],
    catch: [{ yield: '%{error.code}' }],
  }));

  const { output } = await settledRun(world, await startRun(world, [{ parallel, collect: 'all' }]));

  expect(output).toEqual(['sensitive_blocked', 'sensitive_blocked', 'A=plum']);
});

test('a policy against files stops both steps', async ({ world }) => {
  const policy = saveFile(world, 'no-files.json', { allowFileAccess: false });

  for (const steps of ['file.read no-files.json', 'file.write denied.txt Text'])
    expect((await world.surf(['do', steps, '--policy', policy])).stderr).toContain('[policy_denied]');
});

test.runIf(isFullRun)('a write that a crash cut off is made again, with nobody asked', async ({ world }) => {
  world.sabotage('before:step.finished');

  expect(await settledRun(world, await startRun(world, [write('again.txt'), read('again.txt')]))).toMatchObject({
    output: 'Text',
  });
});
