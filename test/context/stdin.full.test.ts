import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { onTerminal, start, SURF, test } from '../cli/shell.ts';

test('a pipe that stays silent is refused, unless it is asked for by name', async ({ home }) => {
  const piped = (...args: string[]) =>
    start(['bash', '-c', 'exec "$@" < <(cat 2>&-)', 'bash', ...SURF, 'ask', ...args], { env: { SURF_HOME: home } });
  const patient = piped('Review', '--input', '-', '--dry-run');
  await expect.poll(() => patient.output.stderr).toContain('Waiting');
  const [silent, stalled, promptless] = [piped('Review'), piped('Review'), piped()];
  stalled.child.stdin.write('Half');

  for (const { done } of [silent, stalled, promptless])
    expect(await done).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/silent for 30 s[^]*--input -.*--no-stdin/),
    });
  expect(existsSync(home)).toBe(false);
  patient.child.stdin.end('At last');
  expect((await patient.done).stdout).toMatch(/^Review\n[^]+\nAt last\n/);
});

test('a terminal is not waited for', async ({ home }) => {
  const { done } = start(onTerminal([...SURF, 'ask', 'Review', '--dry-run']), { env: { SURF_HOME: home } });

  expect((await done).stdout).toMatch(/^Review\s+End your answer/);
});
