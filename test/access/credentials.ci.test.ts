import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { authorizedClient, listening } from '../support/remote.ts';
import { policyTest } from './support.ts';

const test = policyTest({ env: listening });

const EVERY_SECOND = '* * * * * *';

test("revoking ends a credential's runs and schedules, even if its label is given out again", async ({
  world,
  prompt,
}) => {
  using client = await authorizedClient(world, 'rounds');
  const { id } = (await client.surf(['do', `approve "Go on?" | ask "${prompt}"`, '--detach', '--json'])).json;
  await client.surf(['do', 'sleep 0', '--cron', EVERY_SECOND, '--label', 'theirs']);
  await expect.poll(async () => (await world.call('runs', { label: 'theirs' })).runs).not.toEqual([]);
  await world.settled(id);

  const SURF_REMOTE_CREDENTIAL = join(world.folder, 'again.json');
  await world.surf(['remote', 'revoke', client.label]);
  await world.surf(['remote', 'authorize', client.label, '--scope', 'rounds', '--output', SURF_REMOTE_CREDENTIAL]);

  const resumed = await client.surf(['resume', id, '--json'], { env: { SURF_REMOTE_CREDENTIAL } });
  expect(resumed.json.error.code).toBe('out_of_scope');
  await world.call('resume', { id });
  expect([(await world.ended(id)).error!.code, world.sends(prompt)]).toEqual(['credential_refused', []]);
  await expect.poll(() => world.call('workflow.schedules')).toEqual({ schedules: [] });
});

test("a remote client's schedule keeps its policy, and only its own schedule is its to change", async ({
  world,
  prompt,
}) => {
  using client = await authorizedClient(world, 'rounds');
  const codeOf = async (...args: string[]) => (await client.surf([...args, '--json'])).json.error?.code;
  writeFileSync(join(client.folder, 'own.json'), JSON.stringify({ deniedOrigins: ['chatgpt.com'] }));
  const owners = await world.call('do', { workflow: 'sleep 0', cron: '0 0 29 2 *', label: 'owners' });

  expect(await codeOf('ask', prompt, '--policy', 'own.json')).toBe('policy_denied');
  await client.surf(['do', `ask "${prompt}"`, '--cron', EVERY_SECOND, '--label', 'asks', '--policy', 'own.json']);
  const runs = async () => (await world.call('runs', { label: 'asks' })).runs;
  await expect.poll(runs).not.toEqual([]);

  expect((await world.ended((await runs())[0].id)).error!.code).toBe('policy_denied');
  expect(await codeOf('workflow.unschedule', 'asks')).toBeUndefined();
  expect(await codeOf('workflow.unschedule', 'owners')).toBe('out_of_scope');
  expect(await codeOf('do', 'sleep 1', '--cron', '@hourly', '--label', 'owners')).toBe('out_of_scope');
  expect([await world.call('workflow.schedules'), world.sends(prompt)]).toMatchObject([{ schedules: [owners] }, []]);
  await world.call('workflow.unschedule', { name: 'owners' });
});

test("surf-cli's socket protocol obeys the home's policy", async ({ world, obey }) => {
  obey({ allowEvaluate: false });
  const request = {
    type: 'tool_request',
    id: '1',
    method: 'execute_tool',
    params: { tool: 'js', args: { code: '1' } },
  };

  const reply = await text(connect(world.paths.socket).end(`${JSON.stringify(request)}\n`));

  expect(JSON.parse(reply).error.content[0].text).toContain('[policy_denied]');
});
