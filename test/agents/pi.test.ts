import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterEach, expect, vi } from 'vitest';
import { DIST } from '../support/cli.ts';
import { MARKED, say, test } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';

/* The extension as Pi loads it. pi.full.test.ts runs it in the real Pi. */

afterEach(() => vi.unstubAllEnvs());

function loadExtension(world: World) {
  for (const [name, value] of Object.entries(world.env)) vi.stubEnv(name, value);
  const tools = new Map();
  const listeners = new Map();
  createRequire(import.meta.url)(join(DIST, 'pi.cjs'))({
    registerTool: (tool: any) => tools.set(tool.name, tool),
    on: (event: string, listener: unknown) => listeners.set(event, listener),
  });
  listeners.get('session_start')();
  const { providers } = (globalThis as any)[Symbol.for('pi-subagents.external-job-providers.v1')];
  const use = (name: string, input: object) => tools.get(name).execute('1', tools.get(name).prepareArguments(input));
  return { use, jobs: providers.get('surf-oracle'), providers, shutDown: listeners.get('session_shutdown') };
}

test("the tools take surf-cli's names and fields, and a repeated question is sent once", async ({ world, prompt }) => {
  const { use } = loadExtension(world);
  world.site.script(prompt, { steps: [say('Seven.'), MARKED] });

  const { details: round } = await use('surf_oracle_ask', { prompt });
  expect(round.next).toContain('surf_oracle_result');
  expect((await use('surf_oracle_ask', { prompt })).details.id).toBe(round.id);
  expect((await use('surf_oracle_result', { id: round.id })).content.at(-1).text).toBe('Seven.');
  expect(world.sends(prompt)).toHaveLength(1);

  const missing = await use('surf_tool', { tool: 'page.text', tabId: 987_654 });
  expect([missing.isError, missing.details.error.message]).toEqual([true, expect.stringContaining('987654')]);
});

test('a job that Pi starts twice is one round, and its follow-up is in the same chat', async ({ world, prompt }) => {
  const { jobs, providers, shutDown } = loadExtension(world);
  world.site.script(prompt, { steps: [say('Seven.'), MARKED] });
  writeFileSync(join(world.folder, 'notes.md'), 'Primes only.');
  const job = { prompt, cwd: world.folder, runId: 'run-1', stepIndex: 0, options: { file: 'notes.md' } };
  const finish = async (id: string) => {
    await expect.poll(async () => (await jobs.status(id)).state).toBe('completed');
    return jobs.result(id);
  };

  const { providerJobId } = await jobs.start(job);
  const first = await finish(providerJobId);
  expect(first.output).toBe('Seven.');
  expect((await world.status(providerJobId)).attachments).toMatchObject([{ name: 'notes.md' }]);
  expect(await jobs.start(job)).toMatchObject({ providerJobId, state: 'completed' });
  expect(world.sends(prompt)).toHaveLength(1);

  const next = { ...job, prompt: 'Why?', options: {}, parentProviderJobId: providerJobId, requestId: 'request-1' };
  expect((await finish((await jobs.followUp(next)).providerJobId)).conversationUrl).toBe(first.conversationUrl);

  await expect(jobs.start({ ...job, options: { efort: 'pro' } })).rejects.toThrow(/efort/);
  shutDown();
  expect(providers.size).toBe(0);
});

test('a job that waits for a person goes on running, and says why', async ({ world, prompt }) => {
  const { jobs } = loadExtension(world);
  world.site.set({ access: 'login' });

  const { providerJobId } = await jobs.start({ prompt, cwd: world.folder, runId: 'run-2', stepIndex: 0 });

  await expect.poll(() => jobs.status(providerJobId)).toMatchObject({ state: 'running', failureCode: 'signed_out' });
  await world.call('cancel', { id: providerJobId });
  await expect.poll(async () => (await jobs.result(providerJobId)).state).toBe('stopped');
});
