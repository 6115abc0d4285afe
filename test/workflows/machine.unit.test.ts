// oxlint-disable unicorn/no-thenable -- `then` is a word of the definition.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { MAX_BRANCHES, MAX_CRASHES, MAX_TAKEN_STEPS, MAX_VALUE_BYTES } from '../../machines/workflow/limits.ts';
import type { Fields } from '../../machines/workflow/plan.ts';
import { runHasEnded } from '../../machines/workflow/state.ts';
import { dueAt, tasksOf } from '../../machines/workflow/tasks.ts';
import { isFullRun } from '../support/fixtures.ts';
import { js, Model, nowhere } from './model.ts';

/** Runs each script in a page of its own making, which notes what it is told. */
function page(failing: Record<string, string[]> = {}) {
  const globals = { seen: [] as unknown[], count: 0 };
  const answer = ({ code }: Fields) => {
    const fault = failing[code as string]?.shift();
    if (fault) throw fault;
    return JSON.parse(JSON.stringify(runInNewContext(code as string, globals) ?? null));
  };
  return { seen: globals.seen, answer };
}

const problemOf = ({ run }: Model) => tasksOf(run)[0]?.problem?.code;

test('loops count, name their items, stop at a condition and collect', () => {
  const { seen, answer } = page();
  const model = new Model({
    steps: [
      js('[1, 2, 3]', { as: 'items' }),
      {
        repeat: 2,
        steps: [{ each: '%{items}', as: 'n', collect: 'twice', steps: [js('%{n} * 2')] }, js('seen.push(%{_index})')],
      },
      { repeat: 20, until: js('count >= 3'), steps: [js('seen.push("turn " + ++count)')] },
      { each: [], collect: 'none', steps: [js('seen.push("never")')] },
    ],
    output: ['%{twice}', '%{none}'],
  }).drive(answer);

  expect(seen).toEqual([0, 1, 'turn 1', 'turn 2', 'turn 3']);
  expect(model.output).toEqual([[2, 4, 6], []]);
});

test.for([
  ['%{yes}', true],
  ['%{absent}', false],
  [{ value: '%{n}', above: 4, below: '6' }, true],
  [{ value: '%{absent}', exists: true, below: 1 }, false],
  [{ value: '%{n}', exists: true, below: 6 }, true],
  [{ value: '%{list.0}', exists: false }, false],
  [{ value: '%{absent.part}', exists: false }, true],
  [{ value: '%{n}', equals: '5' }, true],
  [{ value: '%{list}', contains: 'a' }, false],
  [{ value: '%{list}', contains: 'ab' }, true],
  [{ value: 'a.c', matches: '^%{dots}$' }, false],
  [{ all: ['%{yes}', { value: '%{list.9}', exists: false }] }, true],
  [{ any: [false, '%{list.length}'] }, true],
  [{ not: js('undeclared') }, true],
] as const)('the condition %j is %s', ([condition, holds]) => {
  const args = { yes: 'yes', n: 5, list: ['ab'], dots: '...' };
  const declared = Object.fromEntries([...Object.keys(args), 'absent'].map((name) => [name, {}]));
  const steps = [{ if: condition, then: [{ yield: true }], else: [{ yield: false }] }];

  expect(new Model({ args: declared, steps }, { args }).drive(page().answer).output).toBe(holds);
});

/** Its gate lets the last script run unless the condition holds. */
function gated(condition: unknown, loop = false) {
  const { seen, answer } = page({ broken: ['script_failed'] });
  const steps = [
    js('({ ok: true, count: "n/a", none: null })', { as: 'a' }),
    js('"plain text"', { as: 'text', onError: 'continue' }),
    js('broken', { as: 'failed', onError: 'continue' }),
    { if: false, set: { unset: 1 } },
    loop ? { repeat: 1, until: condition, steps: [{ sleep: 0 }] } : { if: condition, fail: 'Stopped.' },
    js('seen.push("passed")'),
  ];
  const model = new Model({ args: { absent: {} }, steps }, { onError: 'continue' }).drive(answer);
  return [problemOf(model), seen];
}

test.for([
  '%{a.verdict}',
  '%{text.verdict}',
  '%{failed.verdict}',
  '%{a.none.verdict}',
  { not: '%{a.verdict}' },
  { value: '%{a.verdict}', equals: 'FAIL' },
  { value: 'is %{a.verdict|json}', contains: 'FAIL' },
  { value: 'FAIL', equals: '%{a.verdict}' },
  { value: 'FAIL', matches: '^%{a.verdict}$' },
  { value: '%{failed}', contains: 'FAIL' },
  { value: '%{unset}', equals: 1 },
  { value: '%{absent}', equals: 'prod' },
  { value: '%{a.count}', above: 0 },
  { any: [false, { value: '%{a.verdict}', below: 1 }] },
])('a gate on %j, which is missing, fails the run', (condition) => {
  expect([gated(condition), gated(condition, true)]).toEqual([
    ['bad_value', []],
    ['bad_value', []],
  ]);
});

test.for([
  ['%{failed}', false],
  ['%{unset}', false],
  ['%{a.none}', false],
  ['%{text.error}', false],
  [{ value: '%{text.error.code}', equals: 'script_failed' }, false],
  [{ value: '%{failed.error.code}', equals: 'script_failed' }, true],
  [{ value: '%{a.verdict}', exists: false }, true],
  [{ value: '%{a.none}', exists: true }, false],
  [{ all: ['%{absent}', { value: '%{absent}', equals: 'prod' }] }, false],
] as const)('a gate may ask %j, which is %s', ([condition, holds]) => {
  expect(gated(condition)).toEqual(holds ? ['workflow_failed', []] : [undefined, ['passed']]);
});

test('branches keep to their limit, and their values come back in order', () => {
  const model = new Model({
    steps: [{ each: ['a', 'b', 'c', 'd', 'e'], limit: 2, collect: 'all', steps: [js('%{item}')] }],
  });
  model.send({ type: 'woke' });
  const widths: number[] = [];
  while (model.begun.length > 0) {
    widths.push(model.begun.length);
    const { number, input } = model.begun.pop()!;
    model.send({ type: 'step.finished', number, value: JSON.parse(input.code as string) });
  }

  expect(widths).toEqual([2, 2, 2, 2, 1]);
  expect(model.output).toEqual(['a', 'b', 'c', 'd', 'e']);
});

test('nested fan-outs stay within the limit of a run, and still finish', () => {
  const model = new Model({ steps: [{ repeat: 12, limit: 12, steps: [{ repeat: 12, limit: 12, steps: [js('1')] }] }] });
  let widest = 0;
  model.drive(() => (widest = Math.max(widest, model.run.strands.length)));

  expect(model.run).toMatchObject({ state: 'completed', done: 144 });
  expect(widest).toBeLessThanOrEqual(MAX_BRANCHES + 13);
});

test('a failed run goes on from the failed step, or past it, and takes no finished step again', () => {
  const { seen, answer } = page({ 'seen.push(2)': ['script_failed'], 'seen.push(3)': ['script_failed'] });
  const model = new Model({ steps: [1, 2, 3, 4].map((n) => js(`seen.push(${n})`)) }).drive(answer);
  expect([model.run.state, seen]).toEqual(['failed', [1]]);

  model.decide('retry').drive(answer).decide('skip').drive(answer);

  expect([model.run.state, seen]).toEqual(['completed', [1, 2, 4]]);
});

test('a failed run that is restored may have been resumed since, so its step is in doubt', () => {
  const model = new Model({ steps: [js('a')] }).drive(page({ a: ['script_failed'] }).answer);

  model.send({ type: 'doubted', problem: { code: 'outcome_unknown', message: 'Restored.' } });

  expect([model.run.state, model.run.endedAt, tasksOf(model.run, 'unknown').length]).toEqual(['needs_human', null, 1]);
});

test('a write that was cut off waits for a person, whatever else is to happen on an error', () => {
  const steps = [{ try: [js('a', { onError: 'continue' })], catch: [js('b')] }];
  const model = new Model({ steps }, { onError: 'continue' }).drive(page({ a: ['outcome_unknown'] }).answer);

  expect([model.run.state, dueAt(model.run), model.begun]).toEqual(['needs_human', null, []]);
});

test('retries back off, and a step that crashes every time fails in the end', () => {
  const retry = { times: 3, delay: '1s', factor: 3 };
  const times: number[] = [];
  const flaky = new Model({ steps: [js('a', { repeatable: true, retry })] });
  flaky.drive(() => {
    times.push(flaky.now);
    throw 'script_failed';
  });
  const poison = new Model({ steps: [js('a', { repeatable: true })] });
  poison.drive(page({ a: Array(MAX_CRASHES + 1).fill('outcome_unknown') }).answer);

  expect([times, flaky.run.state]).toEqual([[0, 1000, 4000, 13_000], 'failed']);
  expect([poison.run.state, problemOf(poison)]).toEqual(['failed', 'crash_loop']);
});

test("a branch's failure reaches the catch around it once the other branches have ended", () => {
  const { seen, answer } = page({ bad: ['element_not_found'] });
  const branches = [
    [js('bad'), js('seen.push("after")')],
    [js('seen.push(1)'), js('seen.push(2)')],
  ];
  const model = new Model({ steps: [{ try: [{ parallel: branches }], catch: [js('seen.push(%{error.code})')] }] });

  expect([model.drive(answer).run.state, seen]).toEqual(['completed', [1, 2, 'element_not_found']]);
});

test('--on-error continue counts what it passes over, and a step that may fail is not counted', () => {
  const steps = [js('a'), js('b', { onError: 'continue', as: 'b' }), { yield: '%{b.error.code}' }];
  const model = new Model({ steps }, { onError: 'continue' }).drive(page({ a: ['x'], b: ['y'] }).answer);

  expect([model.run.state, model.run.failures, model.output]).toEqual(['completed', 1, 'y']);
});

test('a sleep, a step delay and an unanswered question each end at their stored time', () => {
  const steps = [js('1'), js('2'), { sleep: '2h' }, { approve: 'Go?', timeout: '1d' }];
  const model = new Model({ steps }, { stepDelayMs: 100 }).drive();

  expect([model.now, problemOf(model)]).toEqual([100 + 26 * 3_600_000, 'not_answered']);
});

test("a person's input is the step's value, and a refusal fails it", () => {
  const model = new Model({ steps: [{ input: 'Name?', as: 'name' }, { approve: 'Greet %{name}?' }] });
  model.drive().decide('answer', 'Ada').drive();
  expect(model.read(tasksOf(model.run)[0]!.input!)).toEqual({ value: { approval: 'Greet Ada?' } });

  expect(problemOf(model.decide('reject').drive())).toBe('rejected');
});

test("late news of an earlier attempt's round does not end the next attempt", () => {
  const model = new Model({ steps: [{ tool: 'ask', args: { prompt: 'Hi' }, retry: { times: 2, delay: 0 } }] });
  const problem = { code: 'upload_failed', message: '' };
  const failure = { type: 'step.failed', number: 1, of: 'r1', problem, harm: 'harmless' } as const;
  model.send({ type: 'woke' });
  model.send({ type: 'step.queued', number: 1, child: 'r1' });

  expect([model.send(failure), model.send(failure)]).toEqual([true, false]);
  expect(tasksOf(model.run)).toMatchObject([{ status: 'running', attempt: 2 }]);
});

test('a sub-workflow has names of its own, and gives its output', () => {
  const folder = mkdtempSync(join(tmpdir(), 'surf-flows-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  mkdirSync(join(folder, '.surf/workflows'), { recursive: true });
  const inner =
    'args: { n: {}, by: { default: 10 } }\nsteps: [{ set: { x: inner } }, { tool: js, args: { code: "%{n} * %{by}" } }]';
  writeFileSync(join(folder, '.surf/workflows/times.yml'), inner);
  const steps = [{ set: { x: 'outer' } }, { workflow: 'times', args: { n: 4 }, as: 'product' }];

  const model = new Model({ steps, output: '%{x} %{product}' }, {}, { ...nowhere, folder });

  expect(model.drive(page().answer).output).toBe('outer 40');
});

test.for([
  [[js('({ title: 1 })', { as: 'page' }), js('%{page.titel}')], 'bad_value'],
  [[js('"abc"', { as: 'text' }), { each: '%{text}', steps: [js('1')] }], 'bad_value'],
  [[js('1e6', { as: 'n' }), { repeat: '%{n}', steps: [js('1')] }], 'limit_exceeded'],
  [[js(`"x".repeat(${MAX_VALUE_BYTES})`)], 'limit_exceeded'],
  [[{ set: { s: 'xx' } }, { repeat: 40, steps: [{ set: { s: '%{s}%{s}' } }] }], 'limit_exceeded'],
] as const)('a value that will not do fails the run: %#', ([steps, code]) => {
  expect(problemOf(new Model({ steps }).drive(page().answer))).toBe(code);
});

test('loops that only test conditions count towards the limit of steps', () => {
  const model = new Model({ steps: [{ repeat: 100, steps: [{ if: false, sleep: 1 }] }] });
  model.run.entered = MAX_TAKEN_STEPS - 50;

  expect(problemOf(model.drive())).toBe('limit_exceeded');
});

test('a pattern that backtracks without end fails its step, and frees the worker', () => {
  const steps = [{ if: { value: `${'a'.repeat(80)}!`, matches: '^(a+)+$' }, sleep: 1 }];

  expect(problemOf(new Model({ steps }).drive())).toBe('bad_value');
});

test('the record does not grow with the steps taken', () => {
  const sizeAfter = (repeat: number) =>
    new Model({ steps: [{ repeat, collect: 'all', steps: [js('%{_index}', { as: 'last' })] }] }).drive().largestRecord;

  // Only its numbers get longer.
  expect(sizeAfter(1000)).toBeLessThan(sizeAfter(10) + 30);
});

type Shape =
  { kind: 'write' | 'read' | 'sleep' } | { kind: 'repeat' | 'fan' | 'parallel' | 'if' | 'try'; blocks: Shape[][] };

const shapes = fc.letrec<{ step: Shape; block: Shape[] }>((tie) => ({
  step: fc.oneof(
    { maxDepth: 3 },
    fc.record({ kind: fc.constantFrom('write', 'write', 'read', 'sleep') }),
    fc.record({
      kind: fc.constantFrom('repeat', 'fan', 'parallel', 'if', 'try'),
      blocks: fc.tuple(tie('block'), tie('block')),
    }),
  ),
  block: fc.array(tie('step'), { minLength: 1, maxLength: 2 }),
})).block;

/** The steps of a shape, each write with a name of its own, and the names that a run of them must write. */
function build(block: Shape[], name = 'w', items: string[] = []): { steps: object[]; writes: string[] } {
  const built = block.map((shape, index): { step: object; writes: string[] } => {
    const own = `${name}_${index}`;
    if (!('blocks' in shape)) {
      const code = `'${own}${items.map((item) => `/%{${item}}`).join('')}'`;
      if (shape.kind === 'write') return { step: js(code), writes: [own] };
      return { step: shape.kind === 'read' ? js('read', { repeatable: true }) : { sleep: 1 }, writes: [] };
    }
    const isLoop = shape.kind === 'repeat' || shape.kind === 'fan';
    const [one, other] = shape.blocks.map((inner, part) =>
      build(inner, own + 'ab'[part], isLoop ? [...items, own] : items),
    );
    const { steps, writes } = one!;
    if (isLoop) {
      const step = { each: [0, 1], as: own, steps, limit: shape.kind === 'fan' ? 2 : 1 };
      return { step, writes: [0, 1].flatMap((turn) => writes.map((write) => write.replace(/\/|$/, `/${turn}$&`))) };
    }
    if (shape.kind === 'parallel')
      return { step: { parallel: [steps, other!.steps] }, writes: [...writes, ...other!.writes] };
    return {
      step: shape.kind === 'if' ? { if: true, then: steps, else: other!.steps } : { try: steps, catch: other!.steps },
      writes,
    };
  });
  return { steps: built.map(({ step }) => step), writes: built.flatMap(({ writes }) => writes) };
}

test('whatever the shape, the order of replies and the crashes, each write is made exactly once', () => {
  let parkings = 0;
  const property = fc.property(shapes, fc.infiniteStream(fc.nat(99)), (block, dice) => {
    const { steps, writes } = build(block);
    const model = new Model({ steps }, { stepDelayMs: dice.next().value % 2 });
    const made: string[] = [];
    const landed = new Set<number>();
    const land = ({ number, step, input }: Model['begun'][number]) => {
      if (!step.repeatable) made.push((input.code as string).slice(1, -1).replaceAll('\\u002f', '/'));
      landed.add(number);
    };
    while (!runHasEnded(model.run.state)) {
      const roll = dice.next().value;
      const parked = tasksOf(model.run, 'unknown');
      if (roll < 12) {
        for (const begun of model.begun.splice(0)) if (dice.next().value < 50) land(begun);
        model.send({ type: 'recovered' });
      } else if (model.begun.length > 0 && roll < 90) {
        const [begun] = model.begun.splice(roll % model.begun.length, 1);
        land(begun!);
        model.send({ type: 'step.finished', number: begun!.number, value: null });
        expect(
          model.send({
            type: 'step.failed',
            number: begun!.number,
            problem: { code: 'late', message: '' },
            harm: 'failed',
          }) && problemOf(model),
        ).not.toBe('late');
      } else if (parked.length > 0) {
        parkings++;
        // As a person would, by looking at the page.
        model.send({
          type: 'resume',
          decisions: parked.map(({ number }) => ({ number, decision: landed.has(number) ? 'skip' : 'retry' })),
        });
      } else {
        expect(dueAt(model.run), 'a run that nothing will wake').not.toBeNull();
        model.now += 500;
        model.send({ type: 'woke' });
      }
    }
    expect([model.run.state, made.toSorted()]).toEqual(['completed', writes.toSorted()]);
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: isFullRun ? 3000 : 200 });
  expect(parkings).toBeGreaterThan(20);
});

test('an ended run takes no step, and only a failed one can be resumed', () => {
  const model = new Model({ steps: [js('a'), js('b')] });
  model.send({ type: 'woke' });
  model.send({ type: 'cancel' });

  expect(model.send({ type: 'step.finished', number: 1, value: 1 })).toBe(false);
  expect(model.send({ type: 'resume', decisions: [{ number: 1, decision: 'retry' }] })).toBe(false);
  expect([dueAt(model.run), model.send({ type: 'tidied' }), dueAt(model.run)]).toEqual([0, true, null]);
});
