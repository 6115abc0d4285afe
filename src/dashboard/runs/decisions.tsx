import { useState, type ReactNode } from 'react';
import type { Failure } from '../../base/errors.ts';
import type { InputOf } from '../../contract/index.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import { ActionButtons, commandAction, type Action } from '../actions/action.tsx';
import { commandLine } from '../actions/command-line.ts';
import { call, may } from '../engine/api.ts';
import { FailureNotice } from '../ui/placeholders.tsx';

type ResumeFlags = Pick<InputOf<'resume'>, 'retry' | 'skip' | 'reject' | 'input'>;
/** A button's label, what it tells the run, and what has then become of the step. */
type Choice = [label: string, flags: ResumeFlags, outcome: string];

const REJECT: Choice = ['Reject', { reject: true }, 'was rejected, which fails it'];

function choicesFor(code: Failure['code'], input: string): Choice[] {
  const skip = (label: string): Choice => [label, { skip: true }, 'is skipped'];
  switch (code) {
    case 'approval_needed':
      return [['Approve', {}, 'was approved'], REJECT];
    case 'input_needed':
      return [['Answer', { input }, 'was answered'], REJECT];
    case 'decision_needed':
      return [skip('It took effect: skip it'), ['It did not: take it again', { retry: true }, 'is taken again']];
    default:
      return [['Resume', {}, 'is taken again'], skip('Skip the step')];
  }
}

const stepOf = ({ details }: Failure): number => details.step as number;

interface DecisionProps {
  id: string;
  need: Failure;
  isOpen: boolean;
  mayDecide: boolean;
  onDecided: () => void;
}

function Decision({ id, need, isOpen, mayDecide, onDecided }: DecisionProps): ReactNode {
  const [input, setInput] = useState('');
  const step = stepOf(need);
  const actions = choicesFor(need.code, input).map(([label, flags, outcome]) =>
    commandAction({
      label,
      line: commandLine('resume', [id], { ...flags, step: String(step) }),
      async send() {
        const reply = await call('resume', { id, step, ...flags });
        if (!reply.failure) onDecided();
        return reply;
      },
      done: () => `Step ${step} ${outcome}.`,
    }),
  );
  return (
    <section className="decision" aria-label={`Decision on step ${step}`}>
      <FailureNotice failure={need} tone={need.code.endsWith('_needed') ? 'warn' : 'bad'} />
      {mayDecide && (
        <fieldset className="line" disabled={!isOpen}>
          <strong>{isOpen ? `Step ${step}` : `Step ${step} no longer waits`}</strong>
          {need.code === 'input_needed' && (
            <textarea
              aria-label="Your answer"
              rows={3}
              value={input}
              onChange={({ target }) => setInput(target.value)}
            />
          )}
          <ActionButtons actions={actions} urgent={isOpen && need.code !== 'decision_needed'} />
        </fieldset>
      )}
    </section>
  );
}

/**
 * Each step that waits for a person, with buttons of its own. No question may slide under the pointer, so a new one goes
 * last, and one that is settled elsewhere keeps its place.
 */
export function Decisions({ run: { id, decisions, asked_by } }: { run: RunView }): ReactNode {
  const [seen, setSeen] = useState(decisions);
  const [decidedHere, setDecidedHere] = useState<number[]>([]);
  const among = (needs: Failure[], need: Failure): Failure | undefined =>
    needs.find((one) => stepOf(one) === stepOf(need));
  const added = decisions.filter((need) => !among(seen, need));
  if (added.length > 0) setSeen([...seen, ...added]);

  return seen
    .filter((need) => among(decisions, need) ?? !decidedHere.includes(stepOf(need)))
    .map((need) => (
      <Decision
        key={stepOf(need)}
        id={id}
        need={among(decisions, need) ?? need}
        isOpen={!!among(decisions, need)}
        mayDecide={may(asked_by?.startsWith('rounds token') ? 'rounds' : 'full')}
        onDecided={() => setDecidedHere((steps) => [...steps, stepOf(need)])}
      />
    ));
}

export function runActions(run: RunView): Action[] {
  if (run.state === 'completed' || run.state === 'cancelled') return [];
  return [
    commandAction({
      label: 'Cancel',
      line: commandLine('cancel', [run.id]),
      send: () => call('workflow.cancel', { id: run.id }),
      done: () => 'Cancelled.',
    }),
  ];
}
