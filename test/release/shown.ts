import { roundMachine } from '../../machines/round/machine.ts';
import { runStates } from '../../machines/workflow/state.ts';
import type { World } from '../support/world.ts';

/** What a user is shown of a home. */
export async function showAll(world: World) {
  const show = async (id: string) => {
    // A follow-up is shown under its own id, and the receipt's folder is wherever the home is.
    const { round, follow_ups: _, folder: _folder, ...rest } = await world.call('show', { id });
    return { ...(await world.call('result', { id })), ...round, ...rest };
  };
  const each = async (listed: { id: string }[]): Promise<Record<string, any>> =>
    Object.fromEntries(await Promise.all(listed.map(async ({ id }) => [id, await show(id)])));
  return {
    rounds: await each((await world.call('rounds', { limit: 100 })).rounds),
    runs: await each((await world.call('runs', { limit: 100 })).runs),
    schedules: (await world.call('workflow.schedules')).schedules.map(({ next_at: _next, ...rest }: any) => rest),
  };
}

export type Shown = Awaited<ReturnType<typeof showAll>>;

export function missingStates({ rounds, runs }: Shown): string[] {
  const steps = Object.values(rounds).map(({ step }) => step);
  const states = Object.values(runs).map(({ state }) => state);
  return [
    ...Object.keys(roundMachine.states).flatMap((step) => (steps.includes(step) ? [] : `round ${step}`)),
    ...runStates.flatMap((state) => (states.includes(state) ? [] : `run ${state}`)),
  ];
}
