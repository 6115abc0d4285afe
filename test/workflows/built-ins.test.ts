import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../browser/support.ts';
import { isFullRun } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { Model } from './model.ts';
import { resumed, saveFile, settledRun } from './support.ts';

const inFullRun = test.runIf(isFullRun);
const run = async (world: World, workflow: string, args: object) =>
  settledRun(world, (await world.call('do', { workflow, args, folder: world.folder })).id);
const sent = (world: World, words: string) => world.site.ledger.filter(({ text }) => text.includes(words));

test.for([
  [['**VERDICT: PASS**'], 'PASS'],
  [['VERDICT: REVISE', 'Who pays?\nVERDICT: BLOCKED'], 'BLOCKED'],
  [['Not yet "VERDICT: PASS".', 'VERDICT: PASS\nOn reflection:\nVERDICT: REVISE', 'Fine.'], 'MAX_ROUNDS'],
] as const)('the review loop takes %j as %s', ([answers, verdict]) => {
  const model = new Model({ steps: [{ workflow: 'review-loop', args: { request: 'Review.' } }] });
  let reviews = 0;
  for (model.send({ type: 'woke' }); model.run.state !== 'completed';) {
    if (model.run.state === 'needs_human') model.decide('answer', 'Done.').send({ type: 'woke' });
    model.send({
      type: 'step.finished',
      number: model.begun.pop()!.number,
      value: answers[reviews++]!,
      details: { id: 'r1' },
    });
  }

  expect(model.output).toMatchObject({ verdict, reviews: answers.length });
});

inFullRun(
  'review-loop sends the revised files in the same conversation, and keeps each review',
  async ({ world, prompt }) => {
    world.site.script(prompt, { answer: 'Rename it.\n\nVERDICT: REVISE' });
    world.site.script('What has changed', { answer: 'VERDICT: PASS' });
    saveFile(world, 'src/a.ts', 'const first = 1;');
    const waiting = await run(world, 'review-loop', { request: prompt, files: ['src/*.ts'], out: 'reviews' });
    expect(waiting.error).toMatchObject({ code: 'input_needed', message: expect.stringContaining('Rename it.') });
    saveFile(world, 'src/a.ts', 'const second = 1;');

    expect(await resumed(world, waiting.id, { input: 'Renamed.' })).toMatchObject({
      output: { verdict: 'PASS', reviews: 2 },
    });
    const [first, second] = [sent(world, 'const first'), sent(world, 'const second')];
    expect(second).toMatchObject([
      { conversationId: first[0]!.conversationId, text: expect.stringContaining('Renamed.') },
    ]);
    expect(existsSync(join(world.folder, 'reviews/round-2/receipt.json'))).toBe(true);
  },
);

inFullRun('panel asks each site and then the judge', async ({ world, prompt }) => {
  world.site.script('Several assistants', { answer: 'A is best.' });

  expect(await run(world, 'panel', { prompt, providers: 'chatgpt,claude' })).toMatchObject({
    response: expect.stringContaining('A is best.'),
  });
  expect(world.sends(prompt)).toHaveLength(2);
});

inFullRun('each-file asks once about each file', async ({ world, prompt }) => {
  world.site.script(prompt, { answer: 'Short.' });
  const files = ['notes/a.txt', 'notes/b.txt'].map((name) => saveFile(world, name, name));

  const { output } = await run(world, 'each-file', { prompt, files: 'notes/*.txt', out: 'answers' });

  expect(output).toEqual(files.map((file) => ({ file, answer: 'Short.' })));
  expect(world.sends(prompt)).toHaveLength(2);
  expect(readFileSync(join(world.folder, 'answers/2-b.txt.md'), 'utf8')).toBe('Short.\n');
});

inFullRun('summarize sends the text of each page, and closes its tabs', async ({ world, web, prompt }) => {
  const urls = [web.page('<p>Apples</p>'), web.page('<p>Pears</p>')];

  expect(await run(world, 'summarize', { urls, prompt })).toMatchObject({ state: 'completed' });
  expect(world.sends(prompt)).toMatchObject([{ text: expect.stringMatching(/Apples.*Pears/) }]);
  expect((await world.person.tabs()).filter(({ url }) => urls.includes(url))).toEqual([]);
});

inFullRun('smoke-test tries every page, and names those that fail', async ({ world, web }) => {
  web.page('<p>Fine</p>', '/');
  web.page('<script>undeclared()</script>', '/broken');
  const smoke = (paths: string[]) => run(world, 'smoke-test', { site: web.origin, paths });

  expect(await smoke(['/'])).toMatchObject({ output: '1 pages passed.' });
  expect((await smoke(['/missing', '/', '/broken'])).error?.message).toMatch(
    /Some pages failed:\n\/missing: [^]*\n\/broken: /,
  );
});

inFullRun('a restored run keeps its values, and takes no step until a person says so', async ({ world, ownWorld }) => {
  const steps = [{ set: { kept: 'yes' } }, { sleep: '1h' }, { yield: '%{kept}' }];
  const { id } = await world.call('do', { definition: { steps } });
  await expect.poll(() => world.call('status', { id })).toMatchObject({ state: 'sleeping' });
  const file = join(world.folder, 'backup.jsonl');
  await world.call('backup', { file });
  const other = await ownWorld({ env: { SURF_RETENTION_DAYS: '0.00003' } });

  await other.call('restore', { file });

  expect(await other.call('status', { id })).toMatchObject({ state: 'needs_human' });
  expect(await resumed(other, id, { skip: true })).toMatchObject({ output: 'yes' });
  await expect.poll(() => existsSync(join(other.paths.runs, id)), { message: 'retention' }).toBe(false);
  await expect(other.call('status', { id })).rejects.toThrow('unknown_run');
});
