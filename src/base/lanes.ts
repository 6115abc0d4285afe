interface Lane {
  /** The names of its commands; the first is running. */
  commands: string[];
  last: Promise<unknown>;
}

/** Work in order for each key, and side by side between keys. */
export class Lanes {
  private readonly lanes = new Map<string, Lane>();

  commandsIn(key: string): string[] {
    return this.lanes.get(key)?.commands.slice() ?? [];
  }

  /** Work whose caller has gone by its turn is not begun. */
  run<Result>(key: string, name: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    const lane = this.lanes.get(key) ?? { commands: [], last: Promise.resolve() };
    this.lanes.set(key, lane);
    lane.commands.push(name);
    const done = lane.last
      .then(() => (signal.throwIfAborted(), work()))
      .finally(() => {
        lane.commands.shift();
        if (lane.commands.length === 0) this.lanes.delete(key);
      });
    lane.last = done.catch(() => {});
    return done;
  }
}

/** By target. They live in the daemon, as do the callers' connections and arguments, so a crash leaves none to run again. */
export const tabLanes = new Lanes();
