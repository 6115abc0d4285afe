import { describe, expect } from 'vitest';
import { start, SURF } from '../cli/shell.ts';
import { test as base, TOKEN } from './project.ts';

/** `shell` runs a line in bash, where `surf` makes a dry run. Its own stdin is an idle socket, as an agent's is. */
const test = base.extend<{ shell: (line: string) => ReturnType<typeof start>['done'] }>({
  shell: ({ project, home }, use) => {
    project.write({ 'a.js': 'the text\n' });
    const surf = `surf() { '${SURF.join("' '")}' "$@" --dry-run; }`;
    return use(
      (line) => start(['bash', '-c', `${surf}\n${line}`], { cwd: project.root, env: { SURF_HOME: home } }).done,
    );
  },
});

describe('stdin', () => {
  test.for([
    'cat a.js | surf ask Review',
    'surf claude Review < a.js',
    'cat a.js | surf ask Review --input -',
    'surf ask --input <(echo Review) --files <(cat a.js)',
  ])('is context: %s', async (line, { shell }) => {
    const { stdout, stderr } = await shell(line);

    expect(stdout).toMatch(/^Review\n\n# Context\n[^]+\n```\nthe text\n```\n/);
    expect(stderr).toContain('Piped in: 9 bytes');
  });

  test('is context when a program writes it to a socket', async ({ surf }) => {
    expect((await surf(['ask', 'Review', '--dry-run'], { stdin: 'the text' })).stdout).toContain('\nthe text\n');
  });

  test.for(['surf ask Review', 'true | surf ask Review', 'surf ask Review --no-stdin < a.js'])(
    'adds nothing: %s',
    async (line, { shell }) => {
      expect((await shell(line)).stdout).toMatch(/^Review\n\nEnd your answer/);
    },
  );

  test.skipIf(process.platform !== 'linux')('is left to a loop that is reading the file', async ({ shell }) => {
    const { stdout } = await shell('seq 2 > list; while read line; do surf ask "No. $line"; done < list');

    expect(stdout).toMatch(/^No. 1\n\nEnd your answer.*\nNo. 2\n\nEnd your answer/);
  });

  test('is the workflow of `do -`', async ({ shell }) => {
    expect((await shell(`echo '{"steps": [{"sleep": "1ms"}]}' | surf do -`)).stdout).toContain('sleep 1ms');
  });

  test.for([
    [`echo ${TOKEN} | surf ask Review`, 'sensitive_blocked'],
    [`echo ${TOKEN} | surf ask`, 'sensitive_blocked'],
    [`echo ${TOKEN} > prompt.txt; surf ask --input prompt.txt`, 'sensitive_blocked'],
    [`surf ask Review --file <(echo ${TOKEN})`, 'sensitive_blocked'],
    [String.raw`printf 'a\0b' | surf ask Review`, 'input_not_text'],
    ['yes | surf ask Review', 'context_too_large'],
    ['echo Review | surf ask --files -', 'bad_usage'],
  ])('is refused: %#', async ([line, code], { shell }) => {
    expect(await shell(line!)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(`[${code}]`) });
  });
});
