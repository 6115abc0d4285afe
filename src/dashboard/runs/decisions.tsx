import { useState, type ReactNode } from 'react';
import type { Failure } from '../../base/errors.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import { ActionButtons, commandAction, type Action } from '../actions/action.tsx';
import { commandLine } from '../actions/command-line.ts';
import { askingFirst } from '../actions/confirm.tsx';
import { call, may } from '../engine/api.ts';
import { useNow } from '../engine/clock.ts';
import { dateAndTime, roughSpan } from '../format.ts';
import { links } from '../route.ts';
import { CommandLine } from '../ui/copy.tsx';
import { Icon } from '../ui/icon.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { choicesFor } from './choices.ts';

/** Whether the page's token may steer a run or a schedule. A limited one may steer only its own. */
export const maySteer = ({ asked_by }: Pick<RunView, 'asked_by'>): boolean =>
  may(asked_by?.startsWith('rounds token') ? 'rounds' : 'full');

const stepOf = ({ details }: Failure): number => details.step as number;

function Deadline({ at }: { at: string }): ReactNode {
  return (
    <time role="timer" className="line toned small" dateTime={at}>
      <Icon name="clock" /> Answer within {roughSpan(Date.parse(at) - useNow())}, by {dateAndTime(at)}
    </time>
  );
}

/** A question is its author's Markdown, and often holds a site's answer. */
function Question({ need: { code, message, details } }: { need: Failure }): ReactNode {
  return (
    <div role="alert">
      <header className="spread wrapping">
        <h2>{code === 'approval_needed' ? 'It needs your approval' : 'It needs your answer'}</h2>
        {typeof details.until === 'string' && <Deadline at={details.until} />}
      </header>
      <Markdown text={message} />
    </div>
  );
}

function Problem({ id, need: { code, message, details } }: { id: string; need: Failure }): ReactNode {
  return (
    <div role="alert" className="problem">
      <p>
        <strong>{message}</strong> <code className="tag">{code}</code>
      </p>
      {typeof details.round_id === 'string' && (
        <p className="muted">
          {details.remedy === 'resend' &&
            'Its prompt may have reached the site. If its round can be recovered, the run can resume with that answer. '}
          <a href={links.round(details.round_id)}>Open its round</a>
        </p>
      )}
      {code !== 'decision_needed' && code !== 'rejected' && code !== 'not_answered' && details.remedy !== 'resend' && (
        <>
          <p className="muted">
            {details.remedy === 'correct'
              ? 'It would fail again as it is written. Correct the workflow'
              : 'If the workflow is at fault, correct it'}
            , and no finished step is repeated:
          </p>
          <CommandLine line={commandLine('resume', [id], { file: 'FILE' })} />
        </>
      )}
    </div>
  );
}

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
  const actions = choicesFor(need, input).map(({ label, flags, outcome, question }) => {
    const action = commandAction({
      label,
      line: commandLine('resume', [id], { ...flags, step: String(step) }),
      async send() {
        const reply = await call('resume', { id, step, ...flags });
        if (!reply.failure) onDecided();
        return reply;
      },
      done: () => `Step ${step} ${outcome}.`,
    });
    return question ? askingFirst(action, { ...question, subject: need.message }) : action;
  });
  const isQuestion = need.code === 'approval_needed' || need.code === 'input_needed';
  const isUrgent = isOpen && need.code !== 'decision_needed' && need.details.remedy !== 'correct';
  return (
    <section
      className={`decision ${need.code.endsWith('_needed') ? 'warn' : 'bad'}`}
      aria-label={`Decision on step ${step}`}
    >
      {isQuestion ? <Question need={need} /> : <Problem id={id} need={need} />}
      {mayDecide && (
        <fieldset className="line wrapping" disabled={!isOpen}>
          {need.code === 'input_needed' && (
            <textarea
              aria-label="Your answer"
              placeholder="Your answer"
              rows={3}
              value={input}
              onChange={({ target }) => setInput(target.value)}
            />
          )}
          <ActionButtons actions={actions} urgent={isUrgent} />
          <span className="muted small">{isOpen ? `Step ${step}` : `Step ${step} no longer waits`}</span>
        </fieldset>
      )}
    </section>
  );
}

/**
 * Each step that waits for a person, with buttons of its own. No question may slide under the pointer, so a new one goes
 * last, and one that is settled elsewhere keeps its place.
 */
export function Decisions({ run }: { run: RunView }): ReactNode {
  const { id, decisions } = run;
  const [seen, setSeen] = useState(decisions);
  const [decidedHere, setDecidedHere] = useState<number[]>([]);
  const among = (needs: Failure[], need: Failure): Failure | undefined =>
    needs.find((one) => stepOf(one) === stepOf(need));
  const added = decisions.filter((need) => !among(seen, need));
  if (added.length > 0) setSeen([...seen, ...added]);

  return seen
    .filter((need) => among(decisions, need) ?? (decisions.length > 0 && !decidedHere.includes(stepOf(need))))
    .map((need) => (
      <Decision
        key={stepOf(need)}
        id={id}
        need={among(decisions, need) ?? need}
        isOpen={!!among(decisions, need)}
        mayDecide={maySteer(run)}
        onDecided={() => setDecidedHere((steps) => [...steps, stepOf(need)])}
      />
    ));
}

export function runActions(run: RunView): Action[] {
  if (run.state === 'completed' || run.state === 'cancelled') return [];
  const cancel = commandAction({
    label: 'Cancel',
    line: commandLine('cancel', [run.id]),
    send: () => call('workflow.cancel', { id: run.id }),
    done: () => 'Cancelled.',
  });
  const consequence = 'A cancelled run cannot be resumed. The rounds that it waits for are cancelled too.';
  return [askingFirst(cancel, { title: 'Cancel this run?', subject: run.name, consequence, yes: 'Cancel the run' })];
}
