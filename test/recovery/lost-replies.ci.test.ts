import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { saveFile } from '../workflows/support.ts';

test.for([
  ['download', '--url', 'https://chatgpt.com/c/6a0097ff-e7e0-83ea-93c2-3a6b88e2a67f'],
  ['sources', 'https://chatgpt.com/g/g-p-0123456789abcdef0123456789abcdef/project', '--file', 'notes.md'],
])('%s is not sent again when the daemon dies before it has answered', async (words, { world }) => {
  saveFile(world, 'notes.md', 'Notes.');
  const count = async (): Promise<number> => (await world.call('rounds', { summary: true })).total;
  const before = await count();
  const hasDied = world.sabotage('after:dispatched');

  const { json } = await world.surf([...words, '--json']);

  expect([hasDied(), json.error.code]).toEqual([true, 'outcome_unknown']);
  expect(await count()).toBe(before + 1);
});
