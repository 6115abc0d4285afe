import { isDeepStrictEqual } from 'node:util';
import type { RoundView } from '../contract/rounds/views.ts';
import type { Excerpt } from '../contract/views/excerpt.ts';
import type { StepView } from '../contract/workflows/views.ts';
import type { Fields } from './tool.ts';

/* Shortens the views of rounds, panels and runs, since every byte of a reply stays in the agent's context. */

const CHOICE_FIELDS = new Set(['model', 'effort', 'picker']);

const isRecord = (value: unknown): value is Fields => typeof value === 'object' && !!value && !Array.isArray(value);
const isEmpty = (value: unknown): boolean =>
  value === null || value === undefined || (typeof value === 'object' && Object.keys(value).length === 0);

/** Drops the fields that are null or empty, also inside the choices of model and effort. */
function withoutEmpty(view: Fields): Fields {
  const fields = Object.entries(view).flatMap(([name, given]) => {
    const value = CHOICE_FIELDS.has(name) && isRecord(given) ? withoutEmpty(given) : given;
    // An empty list is a real output of a run or a step, and even null is a real value of an answer.
    const isDropped = name === 'output' ? value === null : name !== 'value' && isEmpty(value);
    return isDropped ? [] : [[name, value]];
  });
  return Object.fromEntries(fields);
}

/** A round in a list. `surf_status` has the rest. */
function rowOf(round: RoundView & { excerpt?: Excerpt }): Fields {
  const { id, provider, state, title, label, key, parent_id, panel_id, created_at, chars, waiting } = round;
  const error = round.error && { code: round.error.code, message: round.error.message };
  return withoutEmpty({
    id,
    provider,
    state,
    title,
    label,
    key,
    parent_id,
    panel_id,
    created_at,
    chars,
    waiting,
    error,
    excerpt: round.excerpt?.text,
  });
}

/** A round of a panel. Its answer is left out where the panel's own has it. */
function memberOf(round: RoundView, panel: Fields): Fields {
  const { id, provider, state, panel_id, conversation_url, model, chars, waiting, error, artifacts, warnings } = round;
  const { citations, partial_response } = round;
  const response = panel.response ? undefined : round.response;
  const outcome = { error, artifacts, citations, warnings, response, partial_response };
  return withoutEmpty({ id, provider, state, panel_id, conversation_url, model, chars, waiting, ...outcome });
}

/** A step that has ended. Its output is left out where it is the run's. */
function stepOf({ number, title, status, round_id, error, output }: StepView, run: Fields): Fields {
  const own = isDeepStrictEqual(output, run.output) ? undefined : output;
  return withoutEmpty({ number, title, status, round_id, error, output: own });
}

/** A round, a panel or a run, without what is empty or said twice. Any other value is left as it is. */
export function leanJob(view: Fields): Fields {
  if (Array.isArray(view.rounds)) return { ...view, rounds: (view.rounds as RoundView[]).map(rowOf) };
  if (!('id' in view)) return view;
  const lean = { ...view };
  if (view.value_text !== undefined) lean.response = lean.value_text = undefined;
  // An error's hint says what to do next.
  delete lean.actions;
  if (view.step === view.state) delete lean.step;
  if (Array.isArray(view.members)) lean.members = (view.members as RoundView[]).map((one) => memberOf(one, view));
  if (isRecord(view.judge) && view.judge.round)
    lean.judge = { ...view.judge, round: memberOf(view.judge.round as RoundView, view) };
  if (Array.isArray(view.steps)) lean.steps = (view.steps as StepView[]).map((one) => stepOf(one, view));
  const { output, response } = view;
  const isRun = 'steps_done' in view;
  if (isRun && typeof output === 'string' && typeof response === 'string' && response.includes(output))
    delete lean.output;
  return withoutEmpty(lean);
}
