import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import glob from 'fast-glob';
import { expect } from 'vitest';
import { inFence } from '../../src/base/answers/fences.ts';
import { failureOf } from '../../src/base/errors.ts';
import { Repository } from '../../src/client/git/repository.ts';
import { patchIn } from '../../src/client/patch/find.ts';
import { Journal } from '../../src/client/patch/journal.ts';
import { planPatch } from '../../src/client/patch/plan.ts';
import { checkWithGit } from '../../src/client/patch/write.ts';
import { test as base } from '../context/project.ts';

const A = 'one\ntwo\n\nthree\nfour\n';
const TREE = { 'a.txt': A, 'b.txt': 'x\ny\n' };
const diff = (text: string) => `\`\`\`diff\n${text}\n\`\`\``;
const HEAD = '--- a/a.txt\n+++ b/a.txt\n';
const TWO = `${HEAD}@@ -1,3 +1,3 @@\n one\n-two\n+2`;
const WHY = '--- a/b.txt\n+++ b/b.txt\n@@ -1,2 +1,2 @@\n x\n-y\n+why';
const newFile = (path: string) => `--- /dev/null\n+++ ${path}\n@@ -0,0 +1 @@\n+new`;

interface Checkout {
  tree(): Record<string, string>;
  /** The failure, if there is one. */
  apply(answer: string, blocks?: number[]): ReturnType<typeof failureOf> | undefined;
}

const test = base.extend<{ checkout: Checkout }>({
  checkout: async ({ project }, use) => {
    project.write(TREE);
    project.git('init');
    const repository = new Repository(project.root);
    const { top } = repository;
    const paths = () => glob.sync('**', { cwd: top, followSymbolicLinks: false });
    await use({
      tree: () => Object.fromEntries(paths().map((path) => [path, readFileSync(join(top, path), 'utf8')])),
      apply(answer, blocks) {
        try {
          const { patches } = patchIn(answer, blocks);
          const journal = new Journal(repository, patches);
          const plan = planPatch(patches, top, top, journal.wasApplied);
          checkWithGit(repository, plan.writes);
          journal.write(plan, 'surf apply', false);
          return undefined;
        } catch (error) {
          return failureOf(error);
        }
      },
    });
  },
});

test.for(
  Object.entries({
    'with wrong counts and no context after it': diff(`${HEAD}@@ -40,9 +40,1 @@\n one\n-two\n+2`),
    'with a bare @@': diff(`${HEAD}@@\n-two\n+2`),
    'with no @@': diff(`${HEAD} one\n-two\n+2`),
    'with no prefixes': diff('--- a.txt\t2024-01-01\n+++ a.txt\t2024-01-02\n@@ -2 +2 @@\n-two\n+2'),
    "with only git's header": diff('diff --git a/a.txt b/a.txt\nindex 123..456 100644\n@@ -2 +2 @@\n-two\n+2'),
    'whose context has lost its spaces': diff(`${HEAD}@@ ... @@\none\n-two\n+2\n\nthree\n`),
    'with no fence': `Try this:\n\n${TWO}\n\nIt should work.`,
    'in a list, among other blocks': `1. Save:\n${diff(TWO).replaceAll(/^/gm, '   ')}\n2. Run:\n${inFence('make', 'sh')}`,
    'in a shell command': inFence(`git apply <<'EOF'\n${TWO}\nEOF`, 'bash'),
    'before an ellipsis': diff(`${TWO}\n...`),
    'before a comment': diff(`${TWO}\n\n# The rest is as it was.`),
    'given twice': `${diff(TWO)}\nIn full:\n${diff(TWO)}`,
    "in ChatGPT's format": inFence('*** Begin Patch\n*** Update File: a.txt\n@@\n one\n-two\n+2\n*** End Patch', ''),
  }),
)('a patch %s is applied, once', ([, answer], { checkout }) => {
  expect(checkout.apply(answer!)).toBeUndefined();
  expect(checkout.apply(answer!)).toBeDefined();
  expect(checkout.tree()).toEqual({ ...TREE, 'a.txt': A.replace('two', '2') });
});

test('several blocks add, rename, change and delete files together', ({ checkout, project }) => {
  const answer = [
    'diff --git a/a.txt b/docs/é b.txt\nrename from a.txt\nrename to docs/é b.txt\n--- a/a.txt\n+++ b/docs/é b.txt\n@@\n-two\n+2',
    '--- a/b.txt\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-x\n-y',
    'diff --git a/run.sh b/run.sh\nnew file mode 100755\n--- /dev/null\n+++ b/run.sh\n@@ -0,0 +1 @@\n+a\n\n+b',
  ]
    .map(diff)
    .join('\n\nThen use it instead of the old one:\n\n');

  expect(checkout.apply(answer)).toBeUndefined();

  expect(checkout.tree()).toEqual({ 'docs/é b.txt': A.replace('two', '2'), 'run.sh': 'a\n\nb\n' });
  expect(statSync(join(project.root, 'run.sh')).mode & 0o100).toBe(0o100);
  expect(checkout.apply(answer)).toMatchObject({ code: 'already_applied' });
});

test.for(['false', 'true'])(
  'a file keeps its BOM, CRLF, end and mode, with autocrlf %s',
  (setting, { checkout, project }) => {
    project.git('config', 'core.autocrlf', setting);
    project.git('config', 'apply.whitespace', 'error');
    project.write({ 'a.txt': '\uFEFFone \r\ntwo' });
    chmodSync(join(project.root, 'a.txt'), 0o600);

    expect(checkout.apply(diff(`${TWO}\n+3 `))).toBeUndefined();

    expect(checkout.tree()['a.txt']).toBe('\uFEFFone \r\n2\r\n3 ');
    expect(statSync(join(project.root, 'a.txt')).mode & 0o777).toBe(0o600);
  },
);

test('fences and dashes inside a patch are its lines', ({ checkout, project }) => {
  project.write({ 'a.txt': '```sql\n-- old\n```\nend\n' });

  expect(checkout.apply(diff(`${HEAD}@@\n \`\`\`sql\n--- old\n+++ new\n \`\`\`\n-end\n+fin`))).toBeUndefined();

  expect(checkout.tree()['a.txt']).toBe('```sql\n++ new\n```\nfin\n');
});

test('lines that are only added are not added again', ({ checkout }) => {
  const answer = diff(`${HEAD}@@ -1 +1,2 @@\n one\n+and a half`);

  expect(checkout.apply(answer)).toBeUndefined();

  expect(checkout.apply(answer)).toMatchObject({ code: 'already_applied' });
});

test('a hunk that fits in two places goes only where it says', ({ checkout, project }) => {
  project.write({ 'a.txt': 'f\nx\ng\nx\n' });
  const at = (line: number) => diff(`${HEAD}@@ -${line} +${line} @@\n-x\n+y`);

  expect(checkout.apply(at(3))?.message).toContain('fits at lines 2, 4');
  expect(checkout.apply(at(4))).toBeUndefined();
  expect(checkout.apply(at(4))).toMatchObject({ code: 'already_applied' });
  expect(checkout.tree()['a.txt']).toBe('f\nx\ng\ny\n');
});

test.for([
  ['no patch', 'Change two to 2.', /no patch/],
  ['one file that does not fit', diff(`${WHY}\n${HEAD}@@\n one\n-deux\n+2`), /has no line "deux"/],
  ['one file that is missing', diff(`${WHY}\n${TWO.replaceAll('a.txt', 'c.txt')}`), /no such file/],
  ['one file that is done', diff(`${WHY}\n${HEAD}@@\n one\n-deux\n+two`), /applied already, and others/],
  ['a cut-off block', diff(TWO).slice(0, -4), /cut off/],
  ['a block with no file', `${diff(WHY)}\nAnd:\n${diff('-two\n+2')}`, /no file/],
  ['a hunk in a block of its own', `${diff(WHY)}\nAnd:\n${inFence('@@\n-two\n+2', '')}`, /no file/],
  ['a part outside its block', `${diff(WHY)}\nAnd:\n\n${TWO}`, /outside its blocks/],
  ['a fence that ends its block early', diff(`${TWO}\n\`\`\`\n-four\n+4`), /cut off/],
  ['added lines without their marks', diff(`${TWO}\nand a half`), /has no line "and a half"/],
  ['a new file without its marks', diff(`${newFile('b/c.py')}\n\ndef main():\n    pass`), /has no line "def main/],
  ['a new file that breaks off', diff(`${newFile('b/c.py')}\n...`), /breaks off at an ellipsis/],
  ['a rename without its header', diff(`${WHY}\nrename from a.txt\nrename to c.txt`), /has no line "rename/],
  ['alternatives with no fences', `${TWO}\n\nAlternatively:\n\n${WHY}`, /may be alternatives/],
  ['alternatives in one block', diff(`${TWO}\n\n# Option 2\n${WHY}`), /may be alternatives/],
  ['left-out lines', diff(`${HEAD}@@\n one\n...\n-four\n+4`), /has no line "..."/],
  ['no context', diff(`${HEAD}@@ -2,0 +3 @@\n+more`), /no lines of context/],
  ['two versions of a line', `${diff(TWO)}\nOu bien :\n${diff(`${TWO}2`)}`, /may be alternatives/],
  ['two versions of a line, joined', `${diff(TWO)}\nAnd:\n${diff(`${TWO}2`)}`, /in two ways/],
  ['alternatives', `${diff(TWO)}\nAlternatively:\n${diff(WHY)}`, /blocks 1, 2, may be alternatives/],
  ['a new file that exists', diff(newFile('b/b.txt')), /exists already/],
  ['a deletion of unseen lines', diff('--- a/b.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-x'), /not show all/],
  ['a file and a folder of one name', diff(`${WHY}\n${newFile('b/c')}\n${newFile('b/c/d')}`), /c\/d/],
  ['a new link', diff(`diff --git a/l b/l\nnew file mode 120000\n${newFile('b/l')}`), /link/],
] as const)('an answer with %s changes nothing', ([, answer, message], { checkout }) => {
  expect(checkout.apply(answer)?.message).toMatch(message);
  expect(checkout.tree()).toEqual(TREE);
});

test.for([
  'Oder so:',
  'Ou bien, dans b.txt :',
  '或者:',
  'Или',
  '**2.**',
  'B)',
  'A cleaner fix is this:',
  'And if you want less:',
])('parts with "%s" between them are applied only if they are named', (words, { checkout }) => {
  const inBlocks = `${diff(TWO)}\n${words}\n${diff(WHY)}`;
  const others = [`${TWO}\n\n${words}\n\n${WHY}`, diff(`${TWO}\n\n# ${words}\n${WHY}`)];

  for (const answer of [inBlocks, `${diff(TWO)}\n${diff(`# ${words}\n${WHY}`)}`, ...others])
    expect(checkout.apply(answer)?.message, answer).toMatch(/may be alternatives/);
  expect(checkout.tree()).toEqual(TREE);
  expect(checkout.apply(inBlocks)?.hint).toContain('--block 1 --block 2');
  expect(checkout.apply(inBlocks, [1, 2])).toBeUndefined();
});

test.for(['', '### `b.txt`', 'In b.txt:', 'That ends the leak. Then, in `b.txt`:', '2. Update the test:\n\n**b.txt**'])(
  'parts with "%s" between them are applied together',
  (words, { checkout }) => {
    expect(checkout.apply(`${diff(TWO)}\n${words}\n${diff(WHY)}`)).toBeUndefined();
    expect(checkout.tree()).toEqual({ 'a.txt': A.replace('two', '2'), 'b.txt': 'x\nwhy\n' });
  },
);

test.for(
  Object.entries({
    'removes a misquoted line': `${HEAD}@@\n one\n-deux`,
    'replaces a misquoted line with one that the file has elsewhere': `${HEAD}@@\n-deux\n+three`,
    "has its result's line number wrong": `${HEAD}@@ -4 +4 @@\n-two\n+three`,
    'deletes a file by a wrong path': '--- a/c.txt\n+++ /dev/null\n@@ -1,2 +0,0 @@\n-x\n-y',
    'renames a file by a wrong path': 'diff --git a/c.txt b/b.txt\nrename from c.txt\nrename to b.txt',
  }),
)('a patch that %s is not taken for applied', ([, patch], { checkout }) => {
  expect(checkout.apply(diff(patch!))).toMatchObject({ code: 'bad_patch' });
  expect(checkout.tree()).toEqual(TREE);
});

test('a patch that was applied by hand is known by its context', ({ checkout, project }) => {
  project.write({ 'a.txt': A.replace('two', '2') });
  expect(checkout.apply(diff(`${TWO}\n \n three`))).toMatchObject({ code: 'already_applied' });
});

test('one of two alternatives can be chosen', ({ checkout }) => {
  expect(checkout.apply(`${diff(TWO)}\nOr:\n${diff(WHY)}`, [2])).toBeUndefined();
  expect(checkout.tree()).toEqual({ ...TREE, 'b.txt': 'x\nwhy\n' });
});

test("nothing is written outside the repository, or in git's own folder", ({ checkout, project, folder }) => {
  project.link('out', folder);
  project.link('alias', 'a.txt');
  const paths = ['../x', 'b/d/../../x', join(folder, 'x'), '.git/hooks/x', 'd/.GIT/x', 'GIT~1/x', 'out/x', 'alias'];

  for (const path of paths)
    expect(checkout.apply(diff(`${WHY}\n${newFile(path)}`))?.message, path).toMatch(/The patch names|invalid path/);

  expect(checkout.tree()).toEqual(TREE);
  expect(glob.sync('**/x', { cwd: folder, dot: true, followSymbolicLinks: false })).toEqual([]);
});

test("git's own patch gives git's own result", ({ checkout, project }) => {
  const line = fc.constantFrom('a', 'b', 'c', '', '  a', '-- d', '++ e', '```', '@@ f', '\\ g', 'diff --git h');
  const text = fc
    .tuple(fc.array(line, { maxLength: 25 }), fc.constantFrom('', '\n'))
    .map(([lines, end]) => lines.join('\n') + end);
  const property = fc.property(text, text, (before, after) => {
    fc.pre(before !== after);
    project.write({ 'a.txt': before });
    project.git('add', 'a.txt');
    project.write({ 'a.txt': after });
    const patch = project.git('diff');
    project.write({ 'a.txt': before });
    expect(checkout.apply(inFence(patch.slice(0, -1), 'diff'))).toBeUndefined();
    expect(checkout.tree()['a.txt']).toBe(after);
  });
  fc.assert(property, { seed: 1, numRuns: process.env.SURF_TEST_FULL ? 300 : 25 });
});
