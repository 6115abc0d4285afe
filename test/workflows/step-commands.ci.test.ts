import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { saveFile, settledRun, startRun } from './support.ts';

test("commands of the caller's own process run as steps", async ({ world }) => {
  const id = await startRun(world, [{ tool: 'workflow.schema' }, { tool: 'completion', args: { shell: 'fish' } }]);

  expect(await settledRun(world, id)).toMatchObject({
    state: 'completed',
    output: { script: expect.stringContaining('complete') },
  });
});

test("a user's own site is a step by its name, unless a command has that name", async ({ world, prompt }) => {
  mkdirSync(world.paths.sites, { recursive: true });
  for (const name of ['ours', 'config'])
    writeFileSync(
      join(world.paths.sites, `${name}.json`),
      JSON.stringify({ title: name, newChatUrl: `https://${name}.test/` }),
    );
  const steps = [{ tool: 'config' }, { tool: 'ours', args: { prompt } }];

  const checked = await world.surf(['workflow.validate', saveFile(world, 'own.json', { steps }), '--json']);
  const id = await startRun(world, steps);

  expect(checked.json.valid).toBe(true);
  await expect
    .poll(async () => (await world.call('rounds', { provider: 'ours' })).rounds)
    .toMatchObject([{ title: prompt }]);
  await world.call('cancel', { id });
});
