import type { OutputOf } from '../contract/index.ts';
import { STEP_VARIABLES } from '../contract/workflows/step.ts';
import type { Invocation } from './invocation.ts';

type Queued = OutputOf<'ask'>;

/**
 * A workflow runs a spelling twice, and does the waiting between the two itself. The first time ends once the round
 * is queued, under the step's key. The second is given that round, which has ended, and goes on from there.
 */
export async function queueForStep(
  { client, interrupted: signal }: Invocation,
  queue: (keyed: { key?: string }) => Promise<Queued>,
): Promise<Queued> {
  const { [STEP_VARIABLES.key]: key, [STEP_VARIABLES.round]: id } = process.env;
  if (id) return { ...(await client.call('status', { id }, { signal, persist: true })), attached: true } as Queued;
  if (!key) return queue({});
  const round = await queue({ key });
  return new Promise(() => process.stdout.write(JSON.stringify({ id: round.id }), () => process.exit(0)));
}

/** The second time, the prompt is the round's own: its file may have changed, or gone, during the wait. */
export async function promptForStep({ client, interrupted: signal }: Invocation): Promise<string | undefined> {
  const id = process.env[STEP_VARIABLES.round];
  return id ? ((await client.call('show', { id }, { signal, persist: true })).prompt ?? undefined) : undefined;
}
