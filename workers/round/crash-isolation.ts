import { PROBATION_MS, SUSPECT_CRASHES } from '../../machines/round/policy.ts';
import type { Round } from '../../machines/round/record.ts';

let queue: Promise<void> = Promise.resolve();

/** Rounds that were there at several crashes resume one at a time, so that the one that causes them fails alone. */
export async function probation({ counts }: Round): Promise<Disposable | undefined> {
  if (counts.crashes < SUSPECT_CRASHES) return undefined;
  const ahead = queue;
  let release!: () => void;
  queue = new Promise((resolve) => (release = resolve));
  await ahead;
  // A little longer than the machine asks, so that a round which lasts it out has earned its pardon.
  setTimeout(release, PROBATION_MS * 1.2).unref();
  return { [Symbol.dispose]: release };
}
