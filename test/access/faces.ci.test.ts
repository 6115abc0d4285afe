import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { httpOf } from '../http/support.ts';
import { isFullRun } from '../support/fixtures.ts';
import { policyTest, redirect } from './support.ts';

const test = policyTest();

test("a round obeys the home's policy, however it is asked for", async ({ world, prompt, obey }) => {
  const [http, mcp] = [await httpOf(world), await connectMcp(world)];
  const earlier = await world.ended(await world.ask('Before the policy.'));
  obey({ deniedOrigins: ['chatgpt.com'] });

  const run = await world.call('do', { definition: { steps: [{ tool: 'ask', args: { prompt } }] } });
  const compat = await world.surf(['web-ai', 'send', '--prompt', prompt, '--inline-only', '--json']);

  expect(await http.post('ask', { prompt })).toMatchObject({ status: 403 });
  expect((await mcp.call('surf_ask', { prompt })).error.code).toBe('policy_denied');
  expect((await world.settled(run.id)).error!.code).toBe('policy_denied');
  expect(JSON.parse(compat.stderr).error.errorCode).toBe('policy.origin-denied');
  await expect(world.ask(prompt, { provider: 'claude,chatgpt' })).rejects.toThrow('[policy_denied]');
  await expect(world.ask(prompt, { provider: 'claude,grok', judge: 'chatgpt' })).rejects.toThrow('[policy_denied]');
  obey('{"deniedOrigins": [');
  await expect(world.ask(prompt)).rejects.toThrow('[bad_policy]');
  expect([(await world.settled(earlier.id)).state, world.sends(prompt)]).toEqual(['captured', []]);
});

test('a run and an MCP server keep the policy that they were started with', async ({ world }) => {
  const file = join(world.folder, 'own.json');
  writeFileSync(file, JSON.stringify({ allowEvaluate: false }));
  const mcp = await connectMcp(world, '--policy', 'own.json');
  const { id } = (await world.surf(['do', 'approve "Go on?" | js "1"', '--policy', file, '--detach', '--json'])).json;
  await world.settled(id);
  rmSync(file);

  await world.call('resume', { id });

  expect((await world.ended(id)).error!.code).toBe('policy_denied');
  expect((await mcp.call('surf_browser', { command: 'js', input: { code: '1' } })).error.code).toBe('policy_denied');
});

test('no way of fetching follows a redirect to a denied origin', async ({ world, web, denied, obey }) => {
  const to = denied.origin.replace('elsewhere.test', '127.0.0.1');
  obey({ deniedOrigins: [to] });
  const away = redirect(web, '/away', to);
  const isolated = isFullRun ? [['--browser', 'required']] : [];

  for (const flags of [[], ['--browser', 'required', '--browser-session', 'user'], ...isolated]) {
    const { json } = await world.surf(['fetch', away, '--allow-private', '--json', ...flags]);
    expect(json.error.code, flags.join(' ')).toBe('policy_denied');
  }
  await expect(world.call('health', { url: away })).rejects.toThrow('[policy_denied]');
  expect(denied.requests).toEqual([]);
});
