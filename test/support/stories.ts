import { expect } from 'vitest';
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
  await expect.poll(async () => (await world.status(id)).chars).toBeGreaterThan(0);
  if (needsAddress) await expect.poll(async () => (await world.status(id)).conversation_url).not.toBeNull();
  return { id, goOn: stall.open, whole: { state: 'captured', response: `You said: ${prompt}` } };
}
