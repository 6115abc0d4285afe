import { useState, type ReactNode } from 'react';
import type { InputOf } from '../../contract/index.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import { ActionButton, commandAction, type Action } from '../actions/action.tsx';
import { commandLine } from '../actions/command-line.ts';
import { call } from '../engine/api.ts';

type Word = Pick<InputOf<'resume'>, 'retry' | 'skip' | 'reject' | 'input'>;

/** It names the step that is shown, so that it cannot land on a later one. */
function resuming({ id, error }: RunView, label: string, word: Word = {}): Action {
  const step = error!.details.step as number;
  return commandAction({
    label,
    line: commandLine('resume', [id], { ...word, step: String(step) }),
    send: () => call('resume', { id, step, ...word }),
    done: () => 'The run goes on.',
  });
}

function remedies(run: RunView): Action[] {
  const skip = (label: string): Action => resuming(run, label, { skip: true });
  if (run.state === 'failed') return [resuming(run, 'Resume'), skip('Skip the step')];
  switch (run.error?.code) {
    case 'approval_needed':
      return [resuming(run, 'Approve'), resuming(run, 'Reject', { reject: true })];
    case 'input_needed':
      return [resuming(run, 'Reject', { reject: true })];
    case 'decision_needed':
      return [skip('It took effect: skip it'), resuming(run, 'It did not: take it again', { retry: true })];
    default:
      return [];
  }
}

export function runActions(run: RunView): Action[] {
  if (run.state === 'completed' || run.state === 'cancelled') return [];
  const cancel = commandAction({
    label: 'Cancel',
    line: commandLine('cancel', [run.id]),
    send: () => call('workflow.cancel', { id: run.id }),
    done: () => 'Cancelled.',
  });
  return [...remedies(run), cancel];
}

export function AnswerBox({ run }: { run: RunView }): ReactNode {
  const [input, setInput] = useState('');
  return (
    <div className="answer-box">
      <textarea aria-label="Your answer" rows={3} value={input} onChange={({ target }) => setInput(target.value)} />
      <ActionButton action={resuming(run, 'Answer', { input })} look="primary" />
    </div>
  );
}
