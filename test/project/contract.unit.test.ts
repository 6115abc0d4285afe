import { expect, test } from 'vitest';
import { compatCommands } from '../../src/compat/index.ts';
import { fieldsOf } from '../../src/contract/describe.ts';
import { allCommands, commands } from '../../src/contract/index.ts';
import { parseInput } from '../../src/contract/parse-input.ts';
import { commandLineOf } from '../../src/engine/activity.ts';

const fields = [...allCommands, ...compatCommands].flatMap((command) =>
  Object.entries(fieldsOf(command)).map(([field, schema]) => ({ ...schema, where: `${command.name} ${field}` })),
);

test('every field that help shows as a file or a folder says whether it is read or written', () => {
  const paths = fields.filter(({ value }) => value === 'FILE' || value === 'DIR');
  expect(paths.length).toBeGreaterThan(50);
  expect(paths.filter(({ path }) => !path).map(({ where }) => where)).toEqual([]);
});

test('a flag that says that it does nothing is declared so', () => {
  const idle = fields.filter(({ description = '' }) => /^(Accepted|Has no effect|Changes nothing)/.test(description));
  expect(idle.length).toBeGreaterThan(10);
  expect(idle.filter(({ isIgnored }) => !isIgnored).map(({ where }) => where)).toEqual([]);
});

test('activity shows what names a thing, and nothing that was typed', () => {
  const lineOf = (name: keyof typeof commands, given: object): string =>
    commandLineOf(commands[name], given, parseInput(commands[name], given));
  expect(lineOf('click', { target: 'e5', button: 'right', diff: false, tab_id: 7 })).toBe(
    'click --target e5 --button right --no-diff',
  );
  expect(lineOf('key', { key: 'Enter' })).toBe('key --key Enter');
  expect(lineOf('tab.check', { project: 'p', distrust_id: true })).not.toContain('distrust');
  for (const [name, given] of [
    ['key', { key: 'ж' }],
    ['type', { text: 'ж' }],
    ['fill', { value: 'ж' }],
    ['paste', { text: 'ж' }],
    ['js', { code: 'ж' }],
    ['upload', { files: ['/ж'] }],
    ['dialog.accept', { text: 'ж' }],
    ['cookie.set', { name: 'token', value: 'ж' }],
  ] as const)
    expect(lineOf(name, given), name).not.toContain('ж');
});
