import pLimit from 'p-limit';
import { STABLE_AFTER_MS, SUSPECT_CRASHES } from '../../machines/round/policy.ts';
import type { Round } from '../../machines/round/record.ts';

const oneAtATime = pLimit(1);

/** Resumes rounds that were present at several crashes one at a time, so that the one that causes them fails alone. */
export async function isolateIfSuspect({ counts }: Round): Promise<Disposable | undefined> {
  if (counts.crashes < SUSPECT_CRASHES) return undefined;
  const release = await new Promise<() => void>((begin) => void oneAtATime(() => new Promise<void>(begin)));
  // The lock outlasts the machine's threshold a little, so that a round that survives it has its crashes reset.
  setTimeout(release, STABLE_AFTER_MS * 1.2).unref();
  return { [Symbol.dispose]: release };
}
