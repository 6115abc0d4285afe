import { assert, vi } from 'vitest';
import { gate, MARKED, say } from './fixtures.ts';
import type { World } from './world.ts';

/** A round that is half answered, and stays so until `goOn`. `whole` is how it should end. */
export async function stalledRound(
  world: World,
  prompt: string,
  {
    needsAddress = true,
    ...input
  }: { needsAddress?: boolean; deadline?: string; output?: string; profile?: string; provider?: string } = {},
) {
  const stall = gate();
  world.site.script(prompt, { steps: [say('You said: '), stall.pause, say(prompt), MARKED] });
  const id = await world.ask(prompt, input);
  const isUnderWay = async (): Promise<boolean> => {
    const { chars, conversation_url } = await world.status(id);
    return !!chars && (!needsAddress || conversation_url !== null);
  };
  // Not `expect.poll`, which has to know its test, and so fails in one that runs beside others.
  await vi.waitFor(async () => assert(await isUnderWay(), `Round ${id} is not half answered.`), { timeout: 45_000 });
  return { id, goOn: stall.open, whole: { state: 'captured', response: `You said: ${prompt}` } };
}
