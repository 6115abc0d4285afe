import { expect } from 'vitest';
import { test } from '../support/fixtures.ts';
import { settledRun } from './support.ts';

test('a paused schedule starts no run but those that are triggered, and shows its time in its own zone', async ({
  world,
}) => {
  await world.call('do', { workflow: 'sleep 0', cron: '0 7 29 2 *', timezone: 'Europe/Paris', label: 'leap' });
  const listed = await world.surf(['workflow.schedules'], { env: { TZ: 'America/New_York' } });
  expect(listed.stdout).toMatch(/Europe\/Paris +\w+ 29 Feb \d+, 07:00/);

  const every = (label: string) => world.call('do', { workflow: 'sleep 0', cron: '* * * * * *', label });
  const countOf = async (label: string): Promise<number> => (await world.call('runs', { label })).runs.length;
  const twoTicks = async () => expect.poll(() => countOf('clock')).toBeGreaterThan((await countOf('clock')) + 1);
  await Promise.all([every('clock'), every('paused')]);
  expect(await world.call('workflow.pause', { name: 'paused' })).toMatchObject({ paused: true, next_at: null });
  await twoTicks();
  const before = await countOf('paused');
  await twoTicks();
  await settledRun(world, (await world.call('workflow.trigger', { name: 'paused' })).id);
  expect(await countOf('paused')).toBe(before + 1);

  await world.call('workflow.unpause', { name: 'paused' });
  await expect.poll(() => countOf('paused')).toBeGreaterThan(before + 1);
  for (const name of ['leap', 'clock', 'paused']) await world.call('workflow.unschedule', { name });
});
