import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { withTimeout } from '../../src/base/time.ts';
import { gate, isFullRun, MARKED, say, test } from '../support/fixtures.ts';

const SHELL_LIMIT_MS = 120_000;

test.runIf(isFullRun)("an agent's day, by the skill and the hints alone", { timeout: 180_000 }, async ({ world }) => {
  const { site } = world;
  const surf = (...args: string[]) => withTimeout(SHELL_LIMIT_MS, `surf ${args[0]}`, world.surf(args));
  const detached = async (...args: string[]) => (await surf(...args, '--detach')).stdout.trim();
  const collect = (id: string) => surf('result', id, '--wait', '--timeout', '90s');
  /** The command with which a failure's hint ends. */
  const hinted = ({ stderr }: { stderr: string }) => /: surf ([^:]+)\n$/.exec(stderr)![1]!.split(' ');

  // A review, with both follow-ups queued before it has ended.
  mkdirSync(join(world.folder, 'src'));
  for (const name of ['sum.ts', 'sum.test.ts']) writeFileSync(join(world.folder, 'src', name), `// In ${name}\n`);
  const review = await detached('ask', 'Review this', '--files', 'src/**/*.ts', '--files', '!*.test.ts');
  const tests = await detached('follow', await detached('follow', review, 'Now as a patch'), 'And its tests');
  expect(await collect(tests)).toMatchObject({ code: 0, stdout: expect.stringContaining('And its tests') });
  expect(world.sends('Review this')[0]!.text.match(/In sum\S+/g)).toEqual(['In sum.ts']);
  expect(new Set(site.ledger.map(({ conversationId }) => conversationId)).size).toBe(1);

  // The shell kills a slow command, and its id is lost. Then the engine is killed too.
  const slow = gate();
  site.script('Think hard', { steps: [say('At last'), slow.pause, MARKED] });
  const killed = world.start(['ask', 'Think hard']);
  await expect.poll(() => world.sends('Think hard'), { timeout: 60_000 }).toHaveLength(1);
  killed.child.kill('SIGKILL');
  const again = await surf('ask', 'Think hard', '--timeout', '1s');
  expect(again).toMatchObject({ code: 3, stderr: expect.stringContaining('Attached') });
  expect((await surf('__complete', 'result', '')).stdout).toContain(`${hinted(again)[1]}\t`);
  for (const role of ['supervisor', 'daemon', 'worker', 'redis'] as const) world.signal(role, 'SIGKILL');
  slow.open();
  expect(await surf('result', hinted(again)[1]!, '--timeout', '90s')).toMatchObject({ code: 0, stdout: 'At last\n' });

  // The user has to sign in.
  site.set({ access: 'login' });
  const parked = await surf('ask', 'After signing in');
  expect(parked).toMatchObject({ code: 4, stderr: expect.stringContaining('surf login chatgpt') });
  expect(await surf('login', 'chatgpt')).toMatchObject({ code: 0 });
  await world.person.evaluate(await world.person.siteTab(), 'document.forms[0].submit()');
  await expect.poll(async () => (await surf(...hinted(parked))).code, { timeout: 60_000, interval: 1000 }).toBe(0);

  // A panel, across a restart.
  const panel = await detached('ask', 'Is this safe?', '--provider', 'chatgpt,claude');
  await surf('down');
  expect(await collect(panel)).toMatchObject({ code: 0, stdout: expect.stringContaining('# Claude') });
  expect((await surf('follow', panel, 'Why?')).stdout).toContain('# Claude');

  // The browser, by hand and as a workflow.
  const inSession = (...args: string[]) => world.surf(args, { env: { SURF_SESSION: 'my-task' } });
  expect((await inSession('go', 'https://chatgpt.com', '--timeout', '30s')).code).toBe(0);
  const run = await inSession('do', 'wait.text "Think hard" | read', '--detach');
  expect((await collect(run.stdout.trim())).stdout).toContain('Ask ChatGPT');
  expect((await inSession(...hinted(await inSession('click', 'e999')))).stdout).toContain('Ask ChatGPT');

  const prompts = ['Review this', 'Now as a patch', 'And its tests', 'Think hard', 'After signing in', 'Is this safe?'];
  expect(prompts.map((prompt) => world.sends(prompt).length)).toEqual([1, 1, 1, 1, 1, 2]);
});
