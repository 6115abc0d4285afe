import { useEffect, useEffectEvent, useState } from 'react';
import type { Failure } from '../../base/errors.ts';
import type { CommandName, InputOf, OutputOf } from '../../contract/index.ts';
import { call } from './api.ts';
import { lastChange } from './changes.ts';

/**
 * How often a query is repeated: no event announces heartbeats, pauses or machines. A hidden page needs only its title.
 */
const POLL_MS = { visible: 2000, hidden: 20_000 };
const LEAST_REST_MS = 30;
const SLOW_MS = 250;

export interface Query<Output> {
  /** The last output, which is kept through a failure or a change of input. */
  data?: Output;
  failure?: Failure;
  /** Whether `data` is for an earlier input. */
  isBehind: boolean;
}

const rest = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Runs `work` now, now and then, and after each call of the returned function; one run at a time. */
function keepRunning(work: () => Promise<void>, signal: AbortSignal): () => void {
  let markStale = (): void => {};

  async function run(): Promise<void> {
    while (!signal.aborted) {
      const stale = new Promise<void>((resolve) => (markStale = resolve));
      const start = performance.now();
      await work();
      const tookMs = performance.now() - start;
      // A slow query, such as a search of every answer, leaves the engine at least half of its time.
      await rest(tookMs > SLOW_MS ? tookMs : LEAST_REST_MS);
      await Promise.race([stale, rest(POLL_MS[document.visibilityState])]);
    }
  }

  void run();
  return () => markStale();
}

/** A command's output, kept up to date. `concerns` picks the rounds whose changes matter to it. */
export function useQuery<Name extends CommandName>(
  command: Name,
  input: InputOf<Name>,
  concerns: (id: string, data?: OutputOf<Name>) => boolean = () => true,
): Query<OutputOf<Name>> {
  const key = JSON.stringify(input);
  const [state, setState] = useState<{ data?: OutputOf<Name>; failure?: Failure; key: string }>({ key });
  const matters = useEffectEvent((id: string | undefined) => id === undefined || concerns(id, state.data));

  useEffect(() => {
    const leaving = new AbortController();
    const again = keepRunning(async () => {
      const { output, failure } = await call(command, JSON.parse(key) as InputOf<Name>, leaving.signal);
      if (leaving.signal.aborted) return;
      setState((last) => ({ key, failure, data: output ?? (last.key === key ? last.data : undefined) }));
    }, leaving.signal);
    const unsubscribe = lastChange.subscribe(() => matters(lastChange.get()?.id) && again());
    return () => {
      leaving.abort();
      unsubscribe();
    };
  }, [command, key]);

  return { data: state.data, failure: state.failure, isBehind: state.key !== key };
}
