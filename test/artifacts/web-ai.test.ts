import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { sha256 } from '../../src/base/files.ts';
import { PIXEL } from '../../src/simulator/products.ts';
import { keys } from '../../src/store/keys.ts';
import { isFullRun, test as anyTest } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { hashAt, zipOf } from './support.ts';

const test = anyTest.runIf(isFullRun);

/** A command of the manual's, with no space in any flag but its prompt. */
async function webAi(world: World, line: string, prompt?: string, ...more: string[]) {
  const run = await world.surf([
    'web-ai',
    ...line.split(' '),
    ...(prompt ? ['--prompt', prompt] : []),
    ...more,
    '--json',
  ]);
  expect(run.code, run.stderr).toBe(0);
  return run.json;
}

test('code saves its zip, and code-extract saves it again without sending', async ({ world }) => {
  const made = await webAi(
    world,
    'code --vendor chatgpt --model thinking --effort medium --output-zip ./result.zip',
    'Create a Flask hello-world MVP.',
  );
  const before = world.site.ledger.length;
  await webAi(world, `code-extract --vendor chatgpt --url ${made.conversationUrl}`);
  await webAi(world, `code-extract --session ${made.sessionId} --multi-zip --output-dir ./zips`);
  const files = ['result.zip', `code-artifact-${made.conversationUrl.split('/').at(-1)}.zip`, 'zips/result.zip'];
  const hash = sha256(world.site.products.offered.get('result.zip')!.bytes);
  expect(files.map((file) => hashAt(world, file))).toEqual([hash, hash, hash]);
  await expect
    .poll(() => [readdirSync(join(world.folder, 'zips')), world.site.ledger.length])
    .toEqual([['result.zip'], before]);
});

test('query saves an image, asks follow-ups and runs research', async ({ world, prompt }) => {
  world.site.script('[SYSTEM]', { steps: [world.site.products.image()] });
  await webAi(
    world,
    'query --vendor chatgpt --url https://chatgpt.com/ --inline-only --output-image ./out.png',
    prompt,
  );
  expect(hashAt(world, 'out.png')).toBe(sha256(PIXEL));
  world.site.script('[SYSTEM]', {});

  const { sessionId, answerText } = await webAi(
    world,
    'query --inline-only',
    prompt,
    '--follow-up',
    'Risks?',
    '--follow-up',
    'List the next three actions.',
  );
  expect(answerText).toBe('You said: List the next three actions.');
  const audit = await world.surf(['web-ai', 'poll', '--session', sessionId, '--require-source-audit']);
  expect([audit.code, audit.stderr]).toEqual([1, expect.stringContaining('no source')]);

  const researched = await webAi(world, 'query --inline-only --research deep --timeout 1800', prompt);
  expect(researched).toMatchObject({ researchMode: 'deep', artifacts: [{ name: 'report.md' }] });
});

test('work send sets the power, and project-sources adds and lists', async ({ world, prompt }) => {
  world.site.set({ skin: 'classic', surface: 'chat' });
  await webAi(world, 'work send --power 4', prompt);
  expect(world.site.ledger.at(-1)?.modes).toMatchObject({ kind: 'work', power: 4 });

  const project = '--chatgpt-url https://chatgpt.com/g/project_123';
  writeFileSync(join(world.folder, 'context.md'), 'Context');
  await webAi(world, `project-sources add ${project} --file ./context.md --dry-run summary`);
  expect(await webAi(world, `project-sources list ${project}`)).toMatchObject({ sources: [] });
  expect(await webAi(world, `project-sources add ${project} --file ./context.md`)).toMatchObject({
    sources: [{ name: 'context.md' }],
    uploads: [{ uploaded: true }],
  });
});

test("a session that began on Pro keeps Pro's time, and takes and makes images", async ({ world, prompt }) => {
  world.site.script('[SYSTEM]', {});
  writeFileSync(join(world.folder, 'input.png'), PIXEL);
  const { sessionId } = await webAi(world, 'send --vendor chatgpt --model pro --file ./input.png', prompt);
  await webAi(world, `poll --vendor chatgpt --session ${sessionId}`);
  expect(world.site.ledger.at(-1)!.files).toMatchObject([{ sha256: sha256(PIXEL) }]);

  world.site.script('[SYSTEM]', { steps: [world.site.products.image()] });
  const line = `query --vendor chatgpt --session ${sessionId} --inline-only --output-image ./next.png`;
  const { roundId } = await webAi(world, line, 'Create another image in this same conversation.');
  world.site.script('[SYSTEM]', {});

  const { request } = JSON.parse((await world.redis().hget(keys.round(roundId), 'record'))!);
  expect(hashAt(world, 'next.png')).toBe(sha256(PIXEL));
  expect(request.deadlineMs).toBe(5_400_000);
});

test('code saves several zips, and status and sessions show read', async ({ world }) => {
  const names = ['backend.zip', 'frontend.zip'];
  const links = names.map((name) => world.site.products.file(name, { bytes: zipOf({ 'PLAN.md': name }) }));
  world.site.script('[SYSTEM]', { answer: links.join('\n\n') });
  const { sessionId } = await webAi(
    world,
    'code --vendor chatgpt --model thinking --effort medium --multi-zip --output-dir ./artifacts',
    'Create backend.zip and frontend.zip as separate deliverables.',
  );
  await expect.poll(() => readdirSync(join(world.folder, 'artifacts'))).toEqual(names);
  expect((await webAi(world, `sessions show ${sessionId}`)).session.artifacts).toMatchObject(
    names.map((name) => ({ name })),
  );
  expect(await webAi(world, 'status --vendor chatgpt')).toMatchObject({ ok: true, status: 'ready' });
});
