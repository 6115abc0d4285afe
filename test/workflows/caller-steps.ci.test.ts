import { execFileSync } from 'node:child_process';
import { renameSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { saveFile, settledRun, startRun } from './support.ts';

test("a step's prompt may be longer than a program's argument can be", async ({ world, prompt }) => {
  const long = `${prompt} ${'All work and no play. '.repeat(14_000)}The end.`;
  const steps = [
    { tool: 'web-ai render', args: { prompt: long }, as: 'rendered' },
    { tool: 'web-ai query', args: { prompt: long }, as: 'asked' },
    { yield: ['%{rendered.estimatedChars}', '%{asked.status}'] },
  ];

  const { output, error } = await settledRun(world, await startRun(world, steps));

  expect(error).toBeUndefined();
  expect(output[0]).toBeGreaterThan(300_000);
  expect(output[1]).toBe('complete');
  expect(world.site.ledger.filter(({ text }) => text.includes(long))).toHaveLength(1);
});

test('another run goes on while a step is held up in packing', async ({ world, prompt }) => {
  const folder = join(world.folder, 'held');
  saveFile(world, 'held/notes.txt', 'Packed at last.');
  execFileSync('git', ['init', '--quiet', folder]);
  // Packing waits for git synchronously, and git waits for the end of this pipe.
  const config = join(folder, '.git/config');
  renameSync(config, `${config}.real`);
  execFileSync('mkfifo', [config]);
  const packing = await startRun(world, [{ tool: 'ask', args: { prompt, files: '*.txt' } }], { folder });
  const pipe = await open(config, 'w');

  const other = await settledRun(world, await startRun(world, [{ tool: 'status' }, { yield: 'done' }]));
  renameSync(`${config}.real`, config);
  await pipe.close();

  expect(other).toMatchObject({ output: 'done' });
  expect(await settledRun(world, packing)).toMatchObject({ state: 'completed' });
  expect(world.site.ledger.filter(({ text }) => text.includes('Packed at last.'))).toHaveLength(1);
});

test.for([
  ['sensitive_blocked', { files: '.env' }],
  ['sensitive_blocked', { file: '.env' }],
  ['context_too_large', { context_text: 'Too long.', max_file_size: 4 }],
] as const)('a step is refused with %s for %j, as the command is', async ([code, args], { world, prompt }) => {
  saveFile(world, '.env', 'KEY=1');

  const run = await settledRun(world, await startRun(world, [{ tool: 'ask', args: { prompt, ...args } }]));

  expect([run.error?.code, world.sends(prompt)]).toEqual([code, []]);
});

test("local commands are steps, in the run's folder", async ({ world }) => {
  saveFile(world, 'own/.surf/workflows/mine.json', { steps: [{ yield: 1 }] });
  const steps = [
    { tool: 'workflow.list', as: 'listed' },
    { tool: 'logs', args: { lines: 2 }, as: 'logged' },
    { yield: ['%{listed.workflows.0.name}', '%{logged}'] },
  ];

  const { output } = await settledRun(world, await startRun(world, steps, { folder: join(world.folder, 'own') }));

  expect(output).toEqual(['mine', expect.stringContaining('"msg"')]);
});

test("steps that share a helper see each other's files, and branches get their own results", async ({ world }) => {
  const folder = join(world.folder, 'shared');
  saveFile(world, 'shared/.surf/workflows/early.json', { description: 'Old', steps: [{ yield: 1 }] });
  const info = (workflow: string, as?: string) => ({ tool: 'workflow.info', args: { workflow }, as });
  const rewritten = JSON.stringify({ description: 'New', steps: [{ yield: 1 }] });
  const steps = [
    info('early', 'before'),
    { tool: 'file.write', args: { path: '.surf/workflows/early.json', content: rewritten } },
    info('early', 'after'),
    { parallel: [info('summarize'), info('early'), info('review-loop')], collect: 'all' },
    { yield: ['%{before.description}', '%{after.description}', '%{all.0.name}', '%{all.1.name}', '%{all.2.name}'] },
  ];

  const { output, error } = await settledRun(world, await startRun(world, steps, { folder }));

  expect([error, output]).toEqual([undefined, ['Old', 'New', 'summarize', 'early', 'review-loop']]);
});
