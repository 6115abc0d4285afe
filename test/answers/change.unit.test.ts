import { chmodSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { findSecret } from '../../src/base/secrets/check.ts';
import { PICTURE, test as base, TOKEN, type Project } from '../context/project.ts';

const test = base.extend<{ committed: Project }>({
  committed: async ({ project }, use) => {
    project.write({
      'a.js': 'one\ntwo\n',
      'lib/b.js': 'b\n',
      'old name.txt': 'moved\n'.repeat(9),
      'gone.txt': 'bye\n',
    });
    project.write({ '.gitignore': '*.log\n' });
    project.git('init', '-b', 'main');
    project.git('add', '.');
    project.git('commit', '-m', 'First');
    await use(project);
  },
});

test('the whole change is sent from any folder, whatever git is set to print', async ({ committed: project }) => {
  const settings = { 'color.ui': 'always', 'diff.noprefix': 'true', 'diff.external': 'false', 'diff.relative': 'true' };
  for (const [name, value] of Object.entries({ ...settings, 'diff.renames': 'copies', 'diff.context': '0' }))
    project.git('config', name, value);
  for (const name of ['old name.txt', 'gone.txt']) rmSync(join(project.root, name));
  project.write({ 'a.js': 'one\n2\n', 'né "w".txt': 'moved\n'.repeat(9), 'lib/new.js': 'new\n', 'p.png': PICTURE });
  project.write({ 'debug.log': 'ignored', '.env': 'PASSWORD=hunter2' });
  symlinkSync('/etc/passwd', join(project.root, 'link'));
  const stateOfGit = () => [
    readdirSync(join(project.root, '.git'), { recursive: true }),
    readFileSync(join(project.root, '.git/index')),
  ];
  const before = stateOfGit();

  const { addition, manifest } = await project.pack([], { diff: true, files_root: join(project.root, 'lib') });

  expect(manifest.change?.paths).toEqual(['a.js', 'gone.txt', 'lib/new.js', 'link', 'né "w".txt', 'p.png']);
  expect(manifest.skipped).toEqual([
    { path: '.env', reason: 'secret_name' },
    { path: 'p.png', reason: 'binary' },
  ]);
  for (const part of [
    '--- a/a.js\n+++ b/a.js\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n',
    'rename from old name.txt',
    '-bye',
    '+new',
  ])
    expect(addition).toContain(part);
  expect(addition.match(/^## File: .*/gm)).toEqual(['## File: a.js']);
  expect(addition).not.toMatch(/hunter2|ignored|root:/);
  expect(stateOfGit()).toEqual(before);
});

test('--staged sends the files as they are staged', async ({ committed: project }) => {
  project.write({ 'a.js': 'one\nstaged\n' });
  project.git('add', 'a.js');
  project.write({ 'a.js': 'one\nlater\n', 'untracked.js': 'later\n' });

  const { addition } = await project.pack([], { staged: true });

  expect(addition).toContain('## File: a.js\n\n```js\none\nstaged\n```');
  expect(addition).not.toContain('later');
});

test("--staged in a commit's hook reads that commit's index", async ({ committed: project, onTestFinished }) => {
  project.write({ 'a.js': 'one\n2\n' });
  onTestFinished(() => {
    vi.unstubAllEnvs();
  });
  vi.stubEnv('GIT_INDEX_FILE', join(project.root, '.git/next-index'));
  project.git('add', '.');

  expect((await project.pack([], { staged: true })).manifest.change?.paths).toEqual(['a.js']);
});

test('a branch is compared with where it forked, in a linked worktree too', async ({ committed: project }) => {
  const files_root = join(project.root, '../linked');
  project.git('worktree', 'add', '-b', 'topic', files_root);
  project.write({ 'lib/b.js': 'only on main\n', '../linked/a.js': 'one\ncommitted\n' });
  for (const folder of [project.root, files_root]) project.git('-C', folder, 'commit', '-am', 'More');
  project.write({ '../linked/a.js': 'one\nuncommitted\n' });
  const pack = (diff: string) => project.pack([], { diff, files_root });

  expect((await pack('main')).manifest.change?.paths).toEqual(['a.js']);
  expect((await pack('main')).addition).toContain('+uncommitted');
  expect((await pack('main...topic')).addition).not.toMatch(/uncommitted|only on main/);
  expect((await pack('topic..main')).addition).toContain('```js\nonly on main\n```');
});

test('a repository with no commit has all its files as new', async ({ project }) => {
  project.write({ 'a.js': 'a\n', 'b.js': 'b\n' });
  project.git('init');

  expect((await project.pack([], { diff: true })).manifest.change?.paths).toEqual(['a.js', 'b.js']);
  project.git('add', 'b.js');
  expect((await project.pack([], { staged: true })).manifest.change?.paths).toEqual(['b.js']);
});

test('a secret is refused even on a line that is removed', async ({ committed: project }) => {
  project.write({ 'a.js': `const token = '${TOKEN}';\n` });
  project.git('commit', '-am', 'Leak');
  project.write({ 'a.js': 'const token = process.env.TOKEN;\n', 'lib/b.js': 'B\n' });

  expect(await project.refusal([], { diff: true })).toMatchObject({
    code: 'sensitive_blocked',
    hint: expect.stringContaining('!a.js'),
  });
  expect((await project.pack(['!a.js'], { diff: true })).addition).not.toContain(TOKEN);
  expect((await project.pack([], { diff: true, allow_file: [join(project.root, 'a.js')] })).addition).toContain(TOKEN);
});

test("a diff that git has printed is checked by its files' names too", async ({ committed: project }) => {
  project.write({ '.env.example': 'PASSWORD=\n', 'lib/.env': 'PASSWORD=hunter2\n' });
  project.git('add', '.');

  expect(await findSecret(project.git('diff', '--cached'))).toMatch(/^a diff of lib\/.env,/);
  expect(await findSecret(project.git('diff', '--cached', '-R', '--no-prefix'))).toMatch(/^a diff of lib\/.env,/);
  expect(await findSecret(project.git('diff', '--cached', '.env.example'))).toBeUndefined();
});

test('--files adds to a change, and of a large file only the diff is sent', async ({ committed: project }) => {
  project.write({ 'a.js': 'one\ntwo\nthree\n', 'lib/b.js': 'B\n' });
  chmodSync(join(project.root, 'lib/b.js'), 0o755);

  const { manifest } = await project.pack(['lib', 'gone.txt'], { diff: true, max_file_size: 10 });

  expect(manifest.files.slice(1).map(({ path }) => path)).toEqual(['lib/b.js', 'gone.txt']);
  expect(manifest.skipped).toEqual([{ path: 'a.js', reason: 'large' }]);
});

test('no change, no such revision and no repository are each refused', async ({ committed: project, folder }) => {
  expect(await project.refusal([], { diff: true })).toMatchObject({ code: 'no_change' });
  expect(await project.refusal([], { staged: true })).toMatchObject({ code: 'no_change' });
  for (const diff of ['mian', '--output=x'])
    expect(await project.refusal([], { diff })).toMatchObject({ code: 'bad_usage' });
  expect(await project.refusal([], { diff: true, files_root: folder })).toMatchObject({ code: 'git_failed' });
});
