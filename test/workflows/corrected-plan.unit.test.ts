/* oxlint-disable unicorn/no-thenable -- The word that people write. No step is ever awaited. */
import { expect, test } from 'vitest';
import type { Fields } from '../../machines/workflow/plan.ts';
import { tasksOf } from '../../machines/workflow/tasks.ts';
import { correctProgram } from '../../src/engine/workflows/corrected-plan.ts';
import { compiled, js, Model } from './model.ts';

/** A run that has gone as far as it can. A step whose code has `typo` in it fails, and `taken` lists the others. */
function stopped(steps: object[]) {
  const taken: string[] = [];
  const answer = ({ code }: Fields) => {
    if (/typo/.test(code as string)) throw 'script_failed';
    taken.push(code as string);
    return code!;
  };
  const model = new Model({ steps }).drive(answer);
  expect(model.run.state).toBe('failed');
  function correct(corrected: object[]) {
    const { run, plan, marks } = model;
    const retaken = tasksOf(run, 'failed');
    const statusOf = (node: number) => marks.findLast((mark) => mark.node === node)?.status;
    const { nodes, replaced } = correctProgram(plan, compiled({ steps: corrected }), {
      run,
      retaken,
      statusOf,
      changedArgs: [],
    });
    plan.nodes = nodes;
    const decisions = retaken.map(({ number }) => ({ number, decision: 'retry' as const }));
    model.send({ type: 'resume', decisions, correction: { plan: 'a', fingerprint: 'g', hasSecrets: false, replaced } });
    return model.drive(answer);
  }
  return { taken, correct };
}

const [a, b, c, typo] = ['a', 'b', 'c', 'typo'].map((code) => js(code)) as [object, object, object, object];
const each = (steps: object[], limit = 1) => ({ each: [1, 2, 3], limit, steps });
const ifSecond = (steps: object[]) => ({ if: { value: '%{item}', equals: 2 }, then: steps });
const either = (yes: object[], no: object[]) => ({ if: true, then: yes, else: no });

test.for<[string, object[], object[], string]>([
  ['the failed step is corrected', [a, typo, c], [a, b, c], 'a b c'],
  ['it is removed', [a, typo, c], [a, c], 'a c'],
  ['it becomes a loop', [a, typo], [a, { repeat: 2, steps: [b] }, c], 'a b b c'],
  ['a finished step gets a name', [a, typo], [{ ...a, name: 'First' }, b], 'a b'],
  ['a branch that was not taken changes', [either([a], [b]), typo], [either([a], [c, c]), b], 'a b'],
  ['a later iteration fails', [each([a, ifSecond([typo]), c])], [each([a, ifSecond([b]), c])], 'a c a b c a c'],
  ['iterations run side by side', [each([a, typo], 3)], [each([a, b], 3)], 'a a a b b b'],
  ['a loop gains a last step', [each([ifSecond([typo]), c])], [each([ifSecond([b]), c, a])], 'c b c a c a'],
  ['no iteration has reached a value', [each([typo, { yield: 1 }], 2)], [each([b, { yield: 2 }], 2)], 'b b b'],
  ['a parallel branch fails', [{ parallel: [[a], [typo]] }, c], [{ parallel: [[a], [b, b]] }, c], 'a b b c'],
  ['a catch fails', [{ try: [typo, a], catch: [js('typo 2')] }], [{ try: [typo, c], catch: [b] }], 'b'],
  [
    'a condition names nothing',
    [js('a', { as: 'x' }), { ...b, if: '%{x.y}' }],
    [js('a', { as: 'x' }), { ...b, if: '%{x}' }],
    'a b',
  ],
])('a run goes on, and repeats nothing, when %s', ([, before, after, expected]) => {
  const { taken, correct } = stopped(before);

  expect(correct(after).run.state).toBe('completed');
  expect(taken.join(' ')).toBe(expected);
});

test.for<[object[], object[], string]>([
  [[a, b, typo], [c, c, c], '"js a" has finished, and the corrected workflow has "js c" in its place'],
  [[a, typo], [{ ...a, as: 'x' }, b], '"js a" has finished, and the corrected workflow changes it'],
  [[a, b, typo], [a], '"js b" has finished, and the corrected workflow lacks it'],
  [[either([a], [b]), typo], [either([a, c], [b]), b], '"js c" is new, and the run has passed its place'],
  [[each([ifSecond([typo]), c])], [each([ifSecond([b]), a])], '"js c" has finished'],
  [[each([typo])], [{ ...each([b]), each: [4] }], '"each item of [1,2,3]" has begun'],
  [[{ parallel: [[a], [typo]] }], [{ parallel: [[c], [b]] }], '"js a" has finished'],
  [[each([ifSecond([typo]), { yield: 1 }])], [each([ifSecond([b]), { yield: 2 }])], '"yield" has finished'],
  [[each([ifSecond([typo]), { yield: 1 }], 2)], [each([ifSecond([b]), { yield: 2 }], 2)], '"yield" has finished'],
  [[each([ifSecond([typo]), { ...c, if: false }])], [each([ifSecond([b]), { ...c, if: true }])], 'has begun'],
  [[{ yield: 1 }, typo], [{ yield: 2 }, b], '"yield" has finished'],
])('a correction that changes what has run is refused: %#', ([before, after, message]) => {
  expect(() => stopped(before).correct(after)).toThrow(message);
});

test('a corrected run takes the steps, and gives the value, that the corrected workflow would have', () => {
  for (let seed = 1; seed <= 60; seed++) {
    let state = seed * 7919;
    const below = (limit: number): number => (state = (state * 48_271) % 2_147_483_647) % limit;
    let made = 0;
    const block = (depth: number): object[] => Array.from({ length: 1 + below(3) }, () => step(depth));
    const step = (depth: number): object =>
      [
        () => js(`s${++made}.`),
        () => ({ repeat: 2, limit: 1 + below(2), collect: 'all', steps: block(depth + 1) }),
        () => ({ parallel: [block(depth + 1), block(depth + 1)] }),
        () => ({ ...either(block(depth + 1), block(depth + 1)), if: below(2) > 0 }),
        () => ({ try: [{ fail: 'No.' }], catch: block(depth + 1) }),
      ][depth > 2 ? 0 : Math.max(0, below(7) - 2)]!();
    const steps = [...block(0), js('end')];
    const wanted: string[] = [];
    const clean = new Model({ steps }).drive(({ code }) => (wanted.push(code as string), code!));
    const flawed = JSON.stringify(steps).replace(`"${wanted[below(wanted.length)]}"`, '"typo"');

    const { taken, correct } = stopped(JSON.parse(flawed));

    expect(correct(steps).output, `seed ${seed}`).toEqual(clean.output);
    expect(taken.toSorted(), `seed ${seed}`).toEqual(wanted.toSorted());
  }
});
