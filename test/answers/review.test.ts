import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { DIST } from '../support/cli.ts';
import { isFullRun, test as base } from '../support/fixtures.ts';
import { saveFile, settledRun, startRun } from '../workflows/support.ts';

const patchOf = (path: string) =>
  `Use a constant:\n\n\`\`\`diff\n--- a/${path}\n+++ b/${path}\n@@ -7,3 +7,9 @@\n-let a = 2;\n+const a = 2;\n\`\`\``;

/** A repository with an uncommitted change in `lib/a.js`, and the same text in `a.js`. The answer mends the first. */
const test = base.extend<{ repository: { top: string; lib: string; read: (path: string) => string } }>({
  repository: async ({ world, prompt }, use) => {
    const top = dirname(saveFile(world, `${prompt}/a.js`, 'let a = 2;\n'));
    saveFile(world, `${prompt}/lib/a.js`, 'let a = 1;\n');
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']])
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
        cwd: top,
        stdio: 'pipe',
      });
    saveFile(world, `${prompt}/lib/a.js`, 'let a = 2;\n');
    world.site.script(prompt, { answer: patchOf('lib/a.js') });
    await use({ top, lib: join(top, 'lib'), read: (path) => readFileSync(join(top, path), 'utf8') });
  },
});

test('a change is reviewed, and its patch applied, from a subfolder', async ({ world, prompt, repository }) => {
  const surf = (...args: string[]) => world.surf(args, { cwd: repository.lib });

  expect(await surf('ask', '--diff', prompt)).toMatchObject({ code: 0, stderr: expect.stringContaining('lib/a.js') });
  expect(world.sends(prompt)).toMatchObject([{ text: expect.stringContaining('-let a = 1;\n+let a = 2;') }]);

  expect(await surf('apply', 'last', '--dry-run')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/lib\/a.js +\+1 -1/),
  });
  expect(repository.read('lib/a.js')).toBe('let a = 2;\n');
  expect(await surf('apply', 'last')).toMatchObject({ code: 0 });
  expect(repository.read('lib/a.js')).toBe('const a = 2;\n');
  expect(await surf('apply', 'last', '--json')).toMatchObject({
    code: 1,
    json: { error: { code: 'already_applied' } },
  });
});

test('a patch whose command was killed between two files is finished by the same command', async ({
  world,
  prompt,
  repository,
}) => {
  const { id: other } = await world.ended(await world.ask(prompt));
  world.site.script(`Both ${prompt}`, {
    answer: `${patchOf('a.js')}${patchOf('lib/a.js').replace('Use a constant:', '')}`,
  });
  const { id } = await world.ended(await world.ask(`Both ${prompt}`));
  const surf = (args: string[], env = {}) => world.surf(args, { cwd: repository.top, env });
  const order = saveFile(world, `${prompt}-orders/SIGKILL@after:patchFile`, '');
  const saboteur = join(import.meta.dirname, '../support/saboteur.cjs');

  await surf(['apply', id], { NODE_OPTIONS: `--require ${saboteur}`, SABOTAGE_DIR: dirname(order) });

  expect([repository.read('a.js'), repository.read('lib/a.js')]).toEqual(['const a = 2;\n', 'let a = 2;\n']);
  expect(await surf(['apply', other])).toMatchObject({ code: 1, stderr: expect.stringContaining(`surf apply ${id}`) });
  expect(await surf(['apply', id])).toMatchObject({ code: 0 });
  expect([repository.read('a.js'), repository.read('lib/a.js')]).toEqual(['const a = 2;\n', 'const a = 2;\n']);
});

test("a patch's paths start where those of --files did", async ({ world, prompt, repository }) => {
  world.site.script(prompt, { answer: `${patchOf('a.js')}\n\nAnd make b.js:\n\n\`\`\`js\nb();\n\`\`\`` });
  const { id } = (await world.surf(['ask', prompt, '--files', 'a.js', '--json'], { cwd: repository.lib })).json;

  const applied = await world.surf(['apply', id], { cwd: repository.lib });

  expect(applied).toMatchObject({ code: 0, stderr: expect.stringContaining('2 (js)') });
  expect([repository.read('a.js'), repository.read('lib/a.js')]).toEqual(['let a = 2;\n', 'const a = 2;\n']);
});

test.runIf(isFullRun)(
  'a policy keeps both from files, and a patch from the policy',
  async ({ world, prompt, repository }) => {
    const surf = (...args: string[]) => world.surf([...args, '--json'], { cwd: repository.top });
    const closed = saveFile(world, 'closed.json', { allowFileAccess: false });
    const inside = saveFile(world, `${prompt}/policy.json`, '{\n"allowUploads": false\n}\n');
    world.site.script(prompt, {
      answer: '--- policy.json\n+++ policy.json\n@@\n-"allowUploads": false\n+"allowUploads": true',
    });
    const { id } = await world.ended(await world.ask(prompt));

    for (const args of [
      ['ask', prompt, '--diff', '--policy', closed],
      ['apply', id, '--policy', closed],
      ['apply', id, '--policy', inside],
    ])
      expect((await surf(...args)).json, args.join(' ')).toMatchObject({ error: { code: 'policy_denied' } });
    expect(repository.read('policy.json')).toContain('false');
  },
);

test.runIf(isFullRun)('a workflow reviews and applies', async ({ world, prompt, repository }) => {
  const steps = [
    { tool: 'ask', args: { prompt, diff: true }, as: 'review' },
    { tool: 'apply', args: { id: '%{review.id}' } },
  ];

  const run = await settledRun(world, await startRun(world, steps, { folder: repository.top }));

  expect(run).toMatchObject({ state: 'completed', output: { files: [{ path: 'lib/a.js' }] } });
  expect(world.sends(prompt)[0]!.text).toContain('+let a = 2;');
});

test.runIf(isFullRun)('an agent reviews and applies', async ({ world, prompt, repository }) => {
  const { call } = await connectMcp(world);

  const { id } = await call('surf_ask', { prompt, diff: true, files_root: repository.top });

  expect(await call('surf_apply', { id, directory: repository.top })).toMatchObject({ isError: false });
  expect(repository.read('lib/a.js')).toBe('const a = 2;\n');
});

test.runIf(isFullRun)('a program reviews and applies', async ({ world, prompt, repository }) => {
  const { connect }: typeof import('../../src/client/public.ts') = createRequire(import.meta.url)(
    join(DIST, 'client.cjs'),
  );
  const surf = await connect({ env: world.env });

  const { id } = await surf.ask(prompt, { diff: 'HEAD', files_root: repository.top });

  expect(await surf.apply(id, { directory: repository.top })).toMatchObject({ files: [{ added: 1, removed: 1 }] });
  expect(repository.read('lib/a.js')).toBe('const a = 2;\n');
});
