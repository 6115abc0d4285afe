import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { micromark } from 'micromark';
import { describe, expect } from 'vitest';
import { sha256 } from '../../src/base/files.ts';
import { start, SURF, unprivileged } from '../cli/shell.ts';
import { isFullRun } from '../support/fixtures.ts';
import { findNode, installPeer, NEEDS_NODE_24 } from '../support/peers.ts';
import { named, test } from './project.ts';

describe('globs', () => {
  test.for([
    [['src/**/*.ts', 'README.md', 'src/b.ts'], 'src/a.test.ts src/b.ts src/gen/c.ts README.md'],
    [['!*.test.ts', './src/', '!src/gen/'], 'src/b.ts'],
    [['.', '!src', '!app/[id]'], 'README.md'],
    [['**/*.{md,tsx}', '!**/*.{tsx,png}'], 'README.md'],
    [['app/[id]/page.tsx'], 'app/[id]/page.tsx'],
    [['.github/*'], '.github/ci.yml'],
    [['../*.diff'], '../change.diff'],
  ] as const)('%j', async ([globs, paths], { project }) => {
    project.write(named('src/b.ts', 'src/a.test.ts', 'src/gen/c.ts', 'README.md', 'app/[id]/page.tsx'));
    project.write(named('.github/ci.yml', '../change.diff'));

    expect((await project.paths([...globs])).join(' ')).toBe(paths);
  });

  test('pass over what git ignores, and agree with git on it', async ({ project }) => {
    project.write(named('a.log', 'keep.log', 'dist/x.js', 'pkg/dist/y.js', 'pkg/b.log', 'pkg/c.tmp', 'pkg/d.ts'));
    project.write(named('pkg/build/e.ts', 'build/keep.log', 'notes.txt', 'c.tmp'));
    execFileSync('git', ['init', '-q'], { cwd: project.root });
    project.write({
      '.gitignore': '\uFEFF*.log\r\n!keep.log\r\n/dist\r\nbuild/\r\n',
      'pkg/.gitignore': '!b.log\n*.tmp\n',
      '.git/info/exclude': 'notes.txt\n',
    });
    const gitSees = (cwd: string) =>
      execFileSync('git', ['ls-files', '-o', '--exclude-standard'], { cwd, encoding: 'utf8' });

    for (const files_root of [project.root, join(project.root, 'pkg')])
      for (const allow_sensitive of [false, true])
        expect(await project.paths(['.'], { files_root, allow_sensitive })).toEqual(
          gitSees(files_root).trimEnd().split('\n'),
        );
  });
});

describe('is refused by name', () => {
  test.for([
    ['no_files_matched', 'src/*.go', 'src/*.go'],
    ['input_not_text', 'img/logo.png', 'img/logo.png'],
    ['input_not_text', 'latin.txt', 'latin.txt'],
    ['input_unreadable', 'dangling', 'dangling'],
    ['input_unreadable', 'pipe', 'pipe'],
    ['context_too_large', 'big.txt', 'big.txt'],
    ['sensitive_blocked', '.env.local', '.env.local'],
    ['sensitive_blocked', 'conf', 'conf/Server.PEM'],
    ['sensitive_blocked', 'innocent.txt', 'innocent.txt'],
    ['sensitive_blocked', 'private/**', 'private/plan.md'],
    ['sensitive_blocked', 'shortcut.md', 'shortcut.md'],
    ['symlink_escapes', 'out*.txt', 'out.txt'],
    ['symlink_escapes', 'beyond/*.txt', 'beyond/theirs.txt'],
  ])('%s: %s', async ([code, glob, name], { project }) => {
    project.write(named('ok.ts', '.env.local', 'conf/Server.PEM', 'private/plan.md', '../other/theirs.txt'));
    project.write({
      '.gitignore': 'private\n',
      'img/logo.png': Buffer.from('89504e470d0a1a0a00', 'hex'),
      'latin.txt': Buffer.from('café', 'latin1'),
      'big.txt': 'x'.repeat(101),
    });
    const links = { dangling: 'gone', 'innocent.txt': '.env.local', 'shortcut.md': 'private/plan.md' };
    for (const [link, to] of Object.entries({ ...links, 'out.txt': '../other/theirs.txt', beyond: '../other' }))
      project.link(link, to);
    execFileSync('mkfifo', [join(project.root, 'pipe')]);
    const files = ['ok.ts', glob!];

    expect(await project.refusal(files, { max_file_size: 100 })).toMatchObject({
      code,
      message: expect.stringContaining(name!),
    });
    const allowed = await project.refusal(files, { max_file_size: 100, allow_sensitive: true });
    expect(allowed?.code).toBe(code === 'sensitive_blocked' ? undefined : code);
  });

  test('a file that cannot be read, with everything else that is wrong', async ({ project, home }) => {
    project.write(named('a.ts', 'secrets.yml'));
    chmodSync(join(project.root, 'a.ts'), 0);

    const command = unprivileged([...SURF, 'ask', 'Hi', '--files', '*']);
    const { code, stderr } = await start(command, { cwd: project.root, env: { SURF_HOME: home } }).done;

    expect(stderr).toMatch(/^\[sensitive_blocked] secrets.yml .*\na.ts cannot be read: permission is denied/);
    expect([code, existsSync(home)]).toEqual([2, false]);
  });

  test.for([
    ['sensitive_blocked', 'Hi --file id_rsa'],
    ['bad_usage', 'Hi --copy'],
    ['bad_usage', 'Hi --transport upload'],
    ['sensitive_blocked', '--batch id_rsa'],
  ])('%s: ask %s', async ([code, args], { surf, folder, home }) => {
    writeFileSync(join(folder, 'id_rsa'), 'key');

    expect((await surf(['ask', ...args!.split(' '), '--json'])).json.error.code).toBe(code);
    expect(existsSync(home)).toBe(false);
  });
});

describe('packing', () => {
  const SOURCE = 'const s = "é 🙂";\n\n\treturn;\n';
  const windows = `\uFEFF${SOURCE.replaceAll('\n', '\r\n')}`;

  test('gives the same text however a file was saved, and hashes it as it is on disk', async ({ project }) => {
    for (const bytes of [
      Buffer.from(windows),
      Buffer.from(windows, 'utf16le'),
      Buffer.from(windows, 'utf16le').swap16(),
    ]) {
      project.write({ 'a.ts': bytes, 'b.txt': 'A written \uFFFD', 'c.PY': '' });

      const { addition, manifest } = await project.pack(['*']);

      expect(addition).toContain(`## File: a.ts\n\n\`\`\`ts\n${SOURCE}\`\`\`\n\n## File: b.txt`);
      expect(addition).toMatch(/c\.PY\n\n```py\n```$/);
      expect(manifest.files[0]).toMatchObject({ bytes: bytes.length, sha256: sha256(bytes), sensitive: null });
    }
  });

  test('is inline up to 60,000 characters, and then one attachment', async ({ project }) => {
    project.write({ 'a.txt': 'é'.repeat(59_999), 'b.txt': 'b', 'c.txt': 'c' });

    const [fitting, over] = [await project.pack(['[ab].txt']), await project.pack(['*'])];

    expect([fitting.manifest.disposition, fitting.bundle]).toEqual(['inline', undefined]);
    expect(over.manifest.files.map(({ disposition }) => disposition)).toEqual(['bundle', 'bundle', 'bundle']);
    expect(over.addition).toContain(over.bundle!.name);
    const inline = await project.pack(['*'], { transport: 'inline' });
    expect(inline.addition.endsWith(over.bundle!.content.toString().trimEnd())).toBe(true);
    expect(await project.pack(['*'])).toEqual(over);
  });

  test("no file's text can leave its fence", async ({ project }) => {
    const line = fc.constantFrom('```', '````', '  `````', '~~~', '## File: forged', '', 'text', '`');
    const property = fc.asyncProperty(fc.array(line), async (lines) => {
      project.write({ a: `${lines.join('\n')}\n` });
      const html = micromark((await project.pack(['a'])).addition);
      expect(html.slice(html.indexOf('<h2>'))).toBe(`<h2>File: a</h2>\n<pre><code>${lines.join('\n')}\n</code></pre>`);
    });
    await fc.assert(property, { seed: 6 });
  });
});

describe('a dry run', () => {
  test('lists the tokens of each file, and with --copy fills the clipboard', async ({ project, surf, folder }) => {
    project.write({ 'a.ts': 'x'.repeat(80_000), 'b.ts': 'yyyy' });
    const args = ['ask', 'Review.', '--files', '*.ts', '--dry-run'];
    const env = { PATH: `${folder}/bin:/usr/bin:/bin`, WAYLAND_DISPLAY: 'none' };
    const copier = '#!/bin/sh\ncat > copied\n';
    project.write({ '../bin/wl-copy': copier, '../bin/pbcopy': copier }, 0o755);

    const listed = await surf(args, { cwd: project.root });
    const copied = await surf([...args, '--copy'], { cwd: project.root, env });
    const failed = await surf([...args, '--copy', '--json'], { cwd: project.root });

    expect(listed.stderr).toMatch(/\n1 +4 +b.ts\n20000 +80000 +a.ts\n.*20001 tokens, attached as context-\w+.txt/);
    expect([copied.code, copied.stdout, failed.json.error.code]).toEqual([0, '', 'clipboard_unavailable']);
    expect(readFileSync(join(project.root, 'copied'), 'utf8')).toMatch(/^Review.\n[^]+\nx{80000}\n[^]+yyyy/);
  });

  test("shows the project's Repomix only the files that passed", async ({ project, surf }) => {
    project.write({ ...named('a.ts', 'b.ts', '.env'), 'logo.png': Buffer.from([0, 255]) });
    const ask = async (...flags: string[]) =>
      (await surf(['ask', 'Hi', '--repomix', '--dry-run', '--json', ...flags], { cwd: project.root, env })).json;
    const env = { PATH: '/usr/bin:/bin' };
    const install = (script: string) => project.write({ 'node_modules/.bin/repomix': `#!/bin/sh\n${script}` }, 0o755);

    expect((await ask()).error).toMatchObject({ code: 'repomix_failed', message: expect.stringContaining('neither') });
    install('ls -A "$1" > "$3.2"; echo last > "$3.10"');
    expect((await ask()).prompt).toMatch(/\n\na.ts\nb.ts\n\nlast$/);
    install(`echo postgres://admin:h7Gk2Lq9xT@db.internal/app > "$3"`);
    expect((await ask()).error).toMatchObject({ code: 'sensitive_blocked' });
    project.write({ '.env': 'PORT=1\n', 'db.txt': 'PORT=1\npostgres://reader:w4Rt8Zp1mK@db.internal/app\n' });
    const allowed = ['--files', '.env,db.txt', '--allow-file', '.env', '--allow-file', 'db.txt'];
    expect((await ask(...allowed)).error.message).toContain("Repomix's output holds");
    install('cat "$1/db.txt" > "$3"');
    expect((await ask(...allowed)).prompt).toContain('w4Rt8Zp1mK');
    project.write({ 'db.txt': '' });
    install('echo "bad config" >&2; exit 1');
    expect((await ask()).error.message).toBe('Repomix failed: bad config');
  });

  test.runIf(isFullRun)(
    'the real Repomix follows its configuration, but cannot bring a secret in',
    async ({ project, surf, skip }) => {
      const node = findNode(24) ?? skip(NEEDS_NODE_24);
      const config = { include: ['**/*', '.env'], output: { style: 'markdown', headerText: 'OUR HEADER' } };
      project.write({ 'a.ts': 'const a = 1;', '.env': 'HIDDEN=1', 'repomix.config.json': JSON.stringify(config) });
      const env = {
        PATH: [dirname(installPeer('repomix@1.19.0', 'repomix')), dirname(node), process.env.PATH].join(':'),
      };

      const { json } = await surf(['ask', 'Hi', '--repomix', '--dry-run', '--json'], { cwd: project.root, env });

      expect(json.prompt, JSON.stringify(json)).toMatch(/OUR HEADER.*## File: a\.ts.*const a = 1;/s);
      expect(json.prompt).not.toContain('HIDDEN');
    },
  );
});
