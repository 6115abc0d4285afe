import pLimit, { type LimitFunction } from 'p-limit';

interface Lane {
  /** The names of the lane's commands. The first is running. */
  commands: string[];
  limit: LimitFunction;
}

/** A lock for each key: work runs in order within a key, and side by side between keys. */
export class Lanes {
  private readonly lanes = new Map<string, Lane>();

  commandsIn(key: string): string[] {
    return this.lanes.get(key)?.commands.slice() ?? [];
  }

  /** Queues `work`. It is not begun if `signal` has aborted by its turn. */
  run<Result>(
    key: string,
    name: string,
    signal: AbortSignal | undefined,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const lane = this.lanes.get(key) ?? { commands: [], limit: pLimit(1) };
    this.lanes.set(key, lane);
    lane.commands.push(name);
    return lane.limit(async () => {
      try {
        signal?.throwIfAborted();
        return await work();
      } finally {
        lane.commands.shift();
        if (lane.commands.length === 0) this.lanes.delete(key);
      }
    });
  }
}

/** The commands that wait for each tab. They live in the daemon with their callers, so a crash leaves none to run again. */
export const tabLanes = new Lanes();
