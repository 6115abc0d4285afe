import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, describe, expect, vi } from 'vitest';
import { named, PICTURE, test } from './project.ts';

afterEach(() => vi.unstubAllEnvs());

describe('a folder is packed as git lists it', () => {
  test('with the global ignore file, and in a linked worktree', async ({ project, folder }) => {
    project.write(named('index.ts', '.github/ci.yml', 'tracked.log', 'deleted.ts'));
    project.git('init');
    project.git('add', '.');
    project.git('commit', '-m', 'Start');
    project.git('worktree', 'add', '../linked');
    project.write({ '.git/info/exclude': 'notes.md\n', '../xdg/git/ignore': '*.log\n' });
    vi.stubEnv('XDG_CONFIG_HOME', join(folder, 'xdg'));
    // As a hook would have it.
    vi.stubEnv('GIT_DIR', join(folder, 'elsewhere'));

    for (const files_root of [project.root, join(folder, 'linked')]) {
      project.write(
        named(...['notes.md', 'new.log', 'new.ts'].map((name) => join('..', files_root.slice(folder.length), name))),
      );
      rmSync(join(files_root, 'deleted.ts'));

      expect(await project.paths(['.'], { files_root })).toEqual([
        '.github/ci.yml',
        'index.ts',
        'new.ts',
        'tracked.log',
      ]);
      expect(await project.paths(['*.log', 'tracked.log'], { files_root })).toEqual(['tracked.log']);
      for (const name of ['notes.md', 'new.log'])
        expect(await project.refusal([name], { files_root })).toMatchObject({ code: 'sensitive_blocked' });
    }
  });

  test("a repository inside it by that one's own rules", async ({ project }) => {
    project.write({ ...named('a.ts', 'lib/b.ts', 'lib/out/c.js'), 'lib/.gitignore': 'out\n' });
    project.git('init');
    project.git('init', 'lib');

    expect(await project.paths(['**'])).toEqual(['a.ts', 'lib/b.ts']);
    expect(await project.refusal(['lib/out/c.js'])).toMatchObject({ code: 'sensitive_blocked' });
  });

  test('and not at all if git cannot be asked', async ({ project, folder }) => {
    project.write(named('a.ts'));
    vi.stubEnv('PATH', folder);
    expect(await project.paths(['.'])).toEqual(['a.ts']);

    project.write({ '.gitignore': 'b.ts' });

    expect(await project.refusal(['.'])).toMatchObject({ hint: expect.stringContaining('Install git') });
  });

  test('whatever the names and rules', async ({ project }) => {
    const name = fc.constantFrom('a', 'i', '[id]', '(x)', 'é f', '{b}', '#c', '.d');
    const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((parts) => `${parts.join('/')}.ts`);
    const rule = fc.tuple(fc.constantFrom('', '!', '/', '**/'), name, fc.constantFrom('', '/', '.ts', '/*'));
    let run = 0;
    const property = fc.asyncProperty(fc.array(path), fc.array(rule), async (paths, rules) => {
      const repository = `r${++run}`;
      project.write(named(...['kept', ...paths].map((one) => `${repository}/${one}`)));
      project.write({ [`${repository}/.gitignore`]: rules.map((parts) => parts.join('')).join('\n') });
      project.git('init', repository);

      const listed = project.git('-C', repository, 'ls-files', '-zco', '--exclude-standard').split('\0').slice(0, -1);
      expect(await project.paths(['.'], { files_root: join(project.root, repository) })).toEqual(listed.toSorted());
    });
    await fc.assert(property, { seed: 17, numRuns: 15 });
  });
});

test.for([
  [['app', '!app/(shop)/**'], '[...all] [id] about i'],
  [['app/(shop)/**/*.tsx'], '(shop)/cart'],
  [['app/[id]/*.tsx'], '[id]'],
  [['app', '!app/[id]'], '(shop)/cart [...all] about i'],
  [['app', '![id]', '!**/[...all]/*'], '(shop)/cart about i'],
  [['**/[id]/*', 'app/*/cart/*'], '[id] (shop)/cart'],
  [['app/{(shop),[id]}/**'], '(shop)/cart [id]'],
  [['{app/(shop),app/about}/**'], '(shop)/cart about'],
  [['app/[hi]/*'], 'i'],
  [['app/(i|about)/*'], 'about i'],
] as const)('a folder that exists is meant as it is spelt: %j', async ([globs, routes], { project }) => {
  project.write(named(...['(shop)/cart', '[id]', '[...all]', 'i', 'about'].map((route) => `app/${route}/page.tsx`)));

  expect(await project.paths([...globs])).toEqual(routes.split(' ').map((route) => `app/${route}/page.tsx`));
});

test('a binary is passed over with a note, unless it is named', async ({ project }) => {
  const large = Buffer.concat([PICTURE, Buffer.alloc(200)]);
  project.write({ ...named('a.ts', '.env'), 'logo.png': PICTURE, 'large.png': large });
  project.write({ 'paper.pdf': Buffer.from('%PDF-1.4\n%âãÏÓ', 'latin1') });
  project.git('init');

  const { manifest } = await project.pack(['.'], { max_file_size: 100 });

  expect(manifest.files.map(({ path }) => path)).toEqual(['a.ts']);
  expect(manifest.skipped).toEqual([
    { path: '.env', reason: 'secret_name' },
    ...['large.png', 'logo.png', 'paper.pdf'].map((path) => ({ path, reason: 'binary' })),
  ]);
  expect(await project.refusal(['.', 'logo.png'])).toMatchObject({ code: 'input_not_text' });
  expect(await project.refusal(['*.png'])).toMatchObject({ code: 'no_files_matched' });
});
