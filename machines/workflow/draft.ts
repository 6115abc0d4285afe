import type { Sources } from './events.ts';
import { MAX_RUN_BYTES, MAX_VALUE_BYTES } from './limits.ts';
import { StepFault, type Json, type Node, type Plan } from './plan.ts';
import { markOf, type Mark, type Ref, type Run, type Branch, type Task } from './record.ts';
import { lookupIn } from './scope.ts';
import type { Bound, Lookup } from './template.ts';

/** What a transition adds beside the record. */
export interface Additions {
  /** New lines for the run's file of values, to be written at the old record's `valueBytes` before the commit. */
  values: string;
  /** Whether a later step may read these values, which must then be flushed to the disk. */
  areNeeded: boolean;
  marks: Mark[];
}

const encoder = new TextEncoder();
const inMegabytes = (bytes: number): string => `${bytes / 1024 / 1024} MB`;

/** A mutable copy of a run, which one transition works on. */
export class Draft implements Sources {
  readonly run: Run;
  readonly plan: Plan;
  readonly additions: Additions = { values: '', areNeeded: false, marks: [] };
  private readonly added = new Map<number, Json>();

  constructor(
    run: Run,
    private readonly sources: Sources,
    readonly at: number,
  ) {
    this.run = structuredClone(run);
    this.plan = sources.plan;
  }

  readonly read = (ref: Ref): Json => (this.added.has(ref[0]) ? this.added.get(ref[0])! : this.sources.read(ref));

  readonly matches: Sources['matches'] = (pattern, text) => this.sources.matches(pattern, text);

  nodeOf({ node }: { node: number }): Node {
    return this.plan.nodes[node]!;
  }

  lookup(branch: Branch): Lookup {
    return lookupIn(this.run, branch, this);
  }

  /** Stores a small value of the engine's own. It checks no limit, so it cannot fail. */
  note(value: Json | Bound): Ref {
    const line = `${JSON.stringify(value)}\n`;
    const ref: Ref = [this.run.valueBytes, encoder.encode(line).length];
    this.run.valueBytes += ref[1];
    this.additions.values += line;
    this.added.set(ref[0], value as Json);
    return ref;
  }

  /** Stores a step's value. Throws if that passes a limit. */
  keep(bound: Bound): Ref {
    const [{ values }, { valueBytes }] = [this.additions, this.run];
    const ref = this.note(bound);
    if (ref[1] <= MAX_VALUE_BYTES && this.run.valueBytes <= MAX_RUN_BYTES) return ref;
    [this.additions.values, this.run.valueBytes] = [values, valueBytes];
    throw tooLarge(ref[1] > MAX_VALUE_BYTES ? 'A value' : "The run's values");
  }

  bind(branch: Branch, name: string | undefined, ref: Ref): void {
    if (name === undefined) return;
    branch.frames.findLast(({ vars }) => vars)!.vars![name] = ref;
    this.additions.areNeeded = true;
  }

  mark(task: Task, change: Partial<Mark> = {}): void {
    this.additions.marks.push(markOf(task, change));
  }

  /** Changes a task, and adds the change to the journal. */
  update(task: Task, change: Partial<Task>): void {
    Object.assign(task, { until: undefined, problem: undefined, decision: undefined, answer: undefined }, change);
    this.mark(task);
  }
}

export function tooLarge(what: 'A value' | "The run's values"): StepFault {
  const limit = inMegabytes(what === 'A value' ? MAX_VALUE_BYTES : MAX_RUN_BYTES);
  return new StepFault('limit_exceeded', `${what} would pass the limit of ${limit}.`);
}
