import { Command } from 'commander';
import { describe, expect, test, vi } from 'vitest';
import { declareFlag } from '../../src/cli/flags.ts';
import { parseArguments } from '../../src/cli/parse-arguments.ts';
import { manifest } from '../../src/contract/manifest.ts';
import { bindArguments } from '../../src/workflows/arguments.ts';
import { parseInline } from '../../src/workflows/inline.ts';

// The build writes the catalogue from this manifest.
vi.mock('../../src/cli/catalogue.ts', async () => {
  const { manifest: entries } = await import('../../src/contract/manifest.ts');
  const entriesCalled = (word: string) => entries.filter(({ name }) => name === word);
  return { entriesCalled, allEntries: () => entries, entryNamed: ([word]: string[]) => entriesCalled(word!)[0] };
});

const inputOf = async (line: string) => (await parseArguments(line.split(' ')))!.input;
const stepsOf = (pipe: string) => (parseInline(pipe).value as { steps: { args: object; as?: string }[] }).steps;

describe('a repeated flag', () => {
  test('is kept or refused, on every command', async () => {
    for (const { name, flags, positionals } of manifest)
      for (const { field, syntax } of flags.filter((flag) => flag.syntax.includes('<'))) {
        const flag = /--[\w-]+/.exec(syntax)![0];
        const words = positionals.filter((one) => one.syntax.startsWith('<')).map(() => 'word');
        const outcome = await parseArguments([name, ...words, flag, 'first', `${flag}=second`]).then(
          (parsed) => String(parsed!.input[field]),
          (error: Error) => error.message,
        );
        expect(outcome, `${name} ${flag}`).toMatch(/first.*second|is given twice/);
      }
  });

  test('makes a panel of --provider, and may say the same again', async () => {
    expect(await inputOf('ask Hi --provider a,b --provider c --label x --label x')).toMatchObject({
      provider: 'a,b,c',
      label: 'x',
    });
    expect(stepsOf('ask Hi --provider a --provider b')[0]!.args).toMatchObject({ provider: 'a,b' });
  });

  test("is refused with its opposite, in a pipe, and as a workflow's argument", async () => {
    await expect(inputOf('ask Hi --no-rollover --rollover')).rejects.toThrow('given twice');
    await expect(inputOf('--session a read --session b')).rejects.toThrow('given twice');
    expect(() => parseInline('ask Hi --model a --model b')).toThrow('given twice');
    expect(() => bindArguments({ item: {} }, { arg: ['item=a', 'item=b'] }, { folder: '/' }, '')).toThrow(
      'given twice',
    );
  });
});

test.for([
  ['--files a.js b.js', undefined, ['a.js', 'b.js']],
  ['--files=a.js src !x lib/* --dry-run', undefined, ['a.js', 'src', '!x', 'lib/*']],
  ['Review --files a.js b.js', 'Review', ['a.js', 'b.js']],
  ['--files a.js b.js Review.', 'Review.', ['a.js', 'b.js']],
  ['--files a.js -- b.js', 'b.js', ['a.js']],
] as const)('a path after --files is no prompt: %s', async ([line, prompt, files]) => {
  const input = await inputOf(`ask ${line}`);

  expect([input.prompt, input.files]).toEqual([prompt, files]);
});

test.for([
  ['page.text | ask Hi', { context_text: '%{piped_1}' }],
  ['page text --as t | claude Hi', { context_text: '%{t}' }],
  ['text | follow r1 Hi', { context_text: '%{piped_1}' }],
  ['screenshot | ask Hi', { file: ['%{piped_1.path}'] }],
  ['page.text --as t | ask "Hi %{t}"', {}],
  ['wait.ready | ask Hi', {}],
  ['page.text | click e1 | ask Hi', {}],
] as const)('only a read that is piped straight in is context: %s', ([pipe, added]) => {
  const { context_text, file } = stepsOf(pipe).at(-1)!.args as Record<string, unknown>;

  expect({ context_text, file }).toEqual(added);
});

test('a flag that does nothing is accepted, and help leaves it out', async () => {
  const { flags } = manifest.find(({ name }) => name === 'hover')!;
  const command = new Command();
  for (const flag of flags) declareFlag(command, flag);

  expect(await inputOf('hover e5 --trusted')).toMatchObject({ trusted: true });
  expect(command.helpInformation()).toContain('--selector');
  expect(command.helpInformation()).not.toContain('--trusted');
});
