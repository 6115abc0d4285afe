import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { say } from '../support/fixtures.ts';
import { policyTest, redirect } from './support.ts';

const test = policyTest();

test("the home's policy keeps a tab from a denied origin, and a flag only narrows it", async ({
  world,
  web,
  denied,
  obey,
}) => {
  obey({ deniedOrigins: [denied.origin] });
  writeFileSync(join(world.folder, 'own.json'), JSON.stringify({ allowedOrigins: ['*'], allowEvaluate: false }));
  const url = web.page(`<a href="${redirect(web, '/away', denied.origin)}">Away</a>`);
  const { id: tab_id } = await world.call('tab.new', { url });

  const clicked = await world.surf(['click', 'a', '--policy', 'own.json', '--json']);
  const script = await world.surf(['--policy', 'own.json', 'js', '1', '--json']);

  expect(clicked.json.error).toMatchObject({ code: 'policy_denied', details: { ruleId: 'deniedOrigins' } });
  expect(script.json.error.details.ruleId).toBe('allowEvaluate');
  expect([(await world.call('js', { tab_id, code: 'location.href' })).value, denied.requests]).toEqual([url, []]);
  await world.call('tab.close', { tab_id });
});

test('a trace has the steps and hashes of a round, and none of its words', async ({ world }) => {
  const prompt = 'Write to ada@example.com about the merger';
  world.site.script(prompt, { steps: [say('The merger is off.'), say('\n\nMARKER')] });

  const { code } = await world.surf(['web-ai', 'query', '--prompt', prompt, '--inline-only', '--trace-dir', 'traces']);

  const [name, ...others] = readdirSync(join(world.folder, 'traces'));
  const text = readFileSync(join(world.folder, 'traces', name!), 'utf8');
  const hash = expect.stringMatching(/^sha256:[\da-f]{64}$/);
  expect([code, others]).toEqual([0, []]);
  expect(JSON.parse(text)).toMatchObject({
    traceVersion: 1,
    traceId: /^([\da-f]{16})\.jsonl$/.exec(name!)![1],
    command: 'web-ai query',
    provider: 'chatgpt',
    urlOrigin: 'https://chatgpt.com',
    sessionIdHash: hash,
    evidenceHashes: [hash],
    steps: expect.arrayContaining([expect.objectContaining({ type: 'round.answer.captured' })]),
    errorEnvelope: null,
  });
  expect(text).not.toMatch(/merger|ada@|\/c\//);
});
