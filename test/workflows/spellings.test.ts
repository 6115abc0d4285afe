import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { gate, isFullRun, MARKED, say, test } from '../support/fixtures.ts';
import { resumed, saveFile, settledRun, startRun } from './support.ts';

const inFull = test.runIf(isFullRun);

inFull('a build that cannot be saved is saved on resuming, and not asked for again', async ({ world, prompt }) => {
  const held = gate();
  world.site.script(prompt, { steps: [held.pause, say('Built.')] });
  const id = await startRun(world, [{ tool: 'aistudio.build', args: { prompt, output: 'app' } }]);
  await expect.poll(() => world.sends(prompt).length).toBe(1);
  const obstacle = saveFile(world, 'app', 'A file, where the folder is to be.');
  held.open();
  expect(await settledRun(world, id)).toMatchObject({ state: 'failed', error: { code: 'output_unwritable' } });

  rmSync(obstacle);
  mkdirSync(obstacle);

  expect(await resumed(world, id, { retry: true })).toMatchObject({ state: 'completed' });
  expect([readFileSync(join(obstacle, 'index.html'), 'utf8'), world.sends(prompt).length]).toEqual([prompt, 1]);
});

inFull("an answer is collected although its prompt's file has gone", async ({ world, prompt }) => {
  const held = gate();
  world.site.script(prompt, { steps: [held.pause, say('Seven.'), MARKED] });
  const input = saveFile(world, 'request.md', prompt);
  const id = await startRun(world, [{ tool: 'claude.submit', args: { input, output: 'answer.md', create_tab: true } }]);
  await expect.poll(() => world.sends(prompt).length).toBe(1);

  rmSync(input);
  held.open();

  expect(await settledRun(world, id)).toMatchObject({
    state: 'completed',
    output: { proof_status: 'response_proven' },
  });
  expect(readFileSync(join(world.folder, 'answer.md'), 'utf8')).toContain('Seven.');
});

inFull('a web-ai step fails with our own code, and is sent once when it is resumed', async ({ world, prompt }) => {
  const args = { prompt, file: 'notes.txt', output_zip: 'made.zip' };
  const id = await startRun(world, [{ tool: 'web-ai code', args }]);
  expect(await settledRun(world, id)).toMatchObject({ state: 'failed', error: { code: 'input_unreadable' } });

  saveFile(world, 'notes.txt', 'Keep it small.');

  expect(await resumed(world, id)).toMatchObject({ state: 'completed' });
  expect(existsSync(join(world.folder, 'made.zip'))).toBe(true);
  expect(world.site.ledger.filter(({ text }) => text.includes(prompt))).toHaveLength(1);
});

inFull("a web-ai step with a follow-up gives its first round's id as the session's", async ({ world, prompt }) => {
  const id = await startRun(world, [{ tool: 'web-ai query', args: { prompt, follow_up: ['And then?'] } }]);

  const { sessionId, answerText } = (await settledRun(world, id)).output;

  expect(answerText).toContain('And then?');
  expect((await world.call('show', { id: sessionId })).prompt).toContain(prompt);
});
