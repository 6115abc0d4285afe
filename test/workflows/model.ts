import { join } from 'node:path';
import type { ControlEvent, StepEvent } from '../../machines/workflow/events.ts';
import { reduceRun } from '../../machines/workflow/machine.ts';
import type { CommandStep, Fields, Json, Plan } from '../../machines/workflow/plan.ts';
import { newRun, runSchema, type Mark, type Ref } from '../../machines/workflow/record.ts';
import { lookupIn } from '../../machines/workflow/scope.ts';
import { runHasEnded } from '../../machines/workflow/state.ts';
import { dueAt } from '../../machines/workflow/tasks.ts';
import { renderFields } from '../../machines/workflow/template.ts';
import { compile } from '../../src/workflows/compile.ts';
import { parseSource } from '../../src/workflows/source.ts';
import { matches } from '../../workers/workflow/matches.ts';

export const BUILT_IN = join(import.meta.dirname, '../../workflows');
export const nowhere = { folder: '/nowhere', home: '/nowhere/home', builtIn: BUILT_IN };

export const compiled = (definition: unknown, whereabouts = nowhere) =>
  compile(parseSource('flow.json', JSON.stringify(definition)), 'flow', whereabouts).program;

/** A `js` step, which is not safe to repeat. */
export const js = (code: string, extras: object = {}) => ({ tool: 'js', args: { code }, ...extras });

/** A run with no Redis, files or clock. Its record goes through JSON at each commit, as a stored one does. */
export class Model {
  readonly plan: Plan;
  run = newRun(
    'w_model',
    { machine: 'm', name: 'flow', label: null, key: null, fingerprint: 'f', schedule: null },
    false,
    0,
  );
  now = 0;
  readonly marks: Mark[] = [];
  /** The steps that commits have begun, and that have not been reported. */
  begun: { number: number; step: CommandStep; input: Fields }[] = [];
  largestRecord = 0;
  private readonly values = new Map<number, string>();

  constructor(definition: unknown, options: Partial<Plan> = {}, whereabouts = nowhere) {
    const usual = {
      args: {},
      onError: 'stop',
      stepDelayMs: 0,
      autoWait: true,
      target: {},
      folder: '/',
      settings: {},
    } as const;
    this.plan = { ...compiled(definition, whereabouts), ...usual, ...options };
  }

  readonly read = ([offset]: Ref): Json => JSON.parse(this.values.get(offset)!);

  readonly matches = matches;

  get output(): Json {
    return this.run.output && (this.read(this.run.output) as Fields).value!;
  }

  send(event: StepEvent | ControlEvent): boolean {
    const isControl = ['cancel', 'resume', 'doubted', 'tidied'].includes(event.type);
    const reduction = reduceRun(this.run, { ...event, ...(!isControl && { sources: this }), at: this.now } as never);
    if (!reduction) return false;
    let offset = this.run.valueBytes;
    for (const line of reduction.values.match(/[^\n]*\n/g) ?? []) {
      this.values.set(offset, line);
      offset += Buffer.byteLength(line);
    }
    const record = JSON.stringify(reduction.run);
    this.largestRecord = Math.max(this.largestRecord, record.length);
    this.run = runSchema.parse(JSON.parse(record));
    this.marks.push(...reduction.marks);
    for (const strand of this.run.strands) {
      const { number, node, status } = strand.task ?? {};
      if (status !== 'running' || !reduction.marks.some((mark) => mark.number === number && mark.status === status))
        continue;
      const step = this.plan.nodes[node!] as CommandStep;
      this.begun.push({
        number: number!,
        step,
        input: renderFields(step.args, { lookup: lookupIn(this.run, strand, this) }, step.syntax),
      });
    }
    return true;
  }

  /** Until only a person can move it. `answer` gives a step's value, or throws its code. */
  drive(answer: (input: Fields, step: CommandStep) => Json = ({ code }) => code!): this {
    while (!runHasEnded(this.run.state)) {
      const next = this.begun.shift();
      if (next) {
        let event: StepEvent;
        try {
          event = { type: 'step.finished', number: next.number, value: answer(next.input, next.step) };
        } catch (code) {
          const harm = code === 'outcome_unknown' ? 'unknown' : 'failed';
          event = { type: 'step.failed', number: next.number, problem: { code: String(code), message: 'No.' }, harm };
        }
        this.send(event);
        continue;
      }
      const due = dueAt(this.run);
      if (due === null) break;
      this.now = Math.max(this.now, due);
      if (!this.send({ type: 'woke' })) throw new Error('The run is due, and has nothing to do.');
    }
    return this;
  }

  decide(decision: 'retry' | 'skip' | 'answer' | 'reject', answer?: string): this {
    const stopped = this.run.strands.flatMap(({ task }) =>
      task && ['failed', 'unknown', 'asking'].includes(task.status) ? task : [],
    );
    if (!this.send({ type: 'resume', decisions: stopped.map(({ number }) => ({ number, decision, answer })) }))
      throw new Error(`There is nothing to decide: the run is ${this.run.state}.`);
    return this;
  }
}
