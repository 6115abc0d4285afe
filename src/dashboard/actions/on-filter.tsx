import { useEffect, useState, type ReactNode } from 'react';
import type { RoundAction } from '../../../machines/round/state.ts';
import type { OutputOf } from '../../contract/index.ts';
import type { Filter } from '../../contract/rounds/fields.ts';
import { call, type Reply } from '../engine/api.ts';
import { count, plural, sum } from '../format.ts';
import { StateBadge } from '../ui/badge.tsx';
import { CommandLine } from '../ui/copy.tsx';
import { Dialog, useClose } from '../ui/dialog.tsx';
import { Empty, FailureNotice, Loading } from '../ui/placeholders.tsx';
import { ActionButton, commandAction } from './action.tsx';
import { commandLine } from './command-line.ts';
import { decisions, doneTo, touchedBy, type Decision } from './decisions.ts';

type Preview = OutputOf<'rounds.preview'>;

const PREVIEWED = 8;

const insteads: Partial<Record<RoundAction, string>> = {
  retry: 'Retry can work',
  recover: 'Recover can work',
  ask_again: 'Open one to ask again',
};

/** Such as "2 rounds and 1 workflow run". */
function amountOf({ rounds, runs }: Record<'rounds' | 'runs', unknown[]>): string {
  if (runs.length === 0) return plural(rounds.length, 'round');
  return `${rounds.length > 0 ? `${plural(rounds.length, 'round')} and ` : ''}${plural(runs.length, 'workflow run')}`;
}

function Chosen({ rounds, runs }: Preview): ReactNode {
  // Runs are listed first, since the list behind the dialog does not show them.
  const all = [...runs.map(({ id, name, state }) => ({ id, state, title: `Run: ${name}` })), ...rounds];
  if (all.length === 0) return <Empty title="It applies to none of these rounds." />;
  return (
    <ul className="rows preview">
      {all.slice(0, PREVIEWED).map(({ id, title, state }) => (
        <li key={id}>
          <span className="clipped grow">{title}</span>
          <StateBadge state={state} />
        </li>
      ))}
      {all.length > PREVIEWED && <li className="muted">and {count(all.length - PREVIEWED)} more</li>}
    </ul>
  );
}

function Left({ left }: Preview): ReactNode {
  if (left.length === 0) return null;
  return (
    <>
      <h3>It leaves {plural(sum(left.map((group) => group.count)), 'round')}</h3>
      <ul className="rows preview" aria-label="Left as they are">
        {left.map(({ reason, instead, count: amount }) => (
          <li key={`${reason} ${instead}`}>
            <span className="grow">
              {count(amount)} {reason}
            </span>
            <span className="muted small">{instead && insteads[instead]}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

/** The dialog that applies a decision to a filter: to the rounds that it shows, and to none that come to match later. */
export function DecideOnFilter({ decision, filter }: { decision: Decision; filter: Filter }): ReactNode {
  const [preview, setPreview] = useState<Reply<Preview>>();
  useEffect(() => void call('rounds.preview', { decision, ...filter }).then(setPreview), [decision, filter]);
  const { label, scope } = decisions[decision];
  const line = commandLine(decision, [], filter);
  const shown = preview?.output ?? { rounds: [], runs: [] };
  const only = [...shown.rounds, ...shown.runs].map(({ id }) => id);
  const close = useClose();
  const action = commandAction({
    label: `${label} ${amountOf(shown)}`,
    line,
    send: () => call(decision, { ...filter, only }).finally(close),
    done(output) {
      const touched = touchedBy(output);
      const missed = only.length - touched.rounds.length - touched.runs.length;
      const rest = missed > 0 ? ` ${count(missed)} had changed meanwhile.` : '';
      return `${doneTo(decision, touched.rounds)} ${amountOf(touched)}.${rest}`;
    },
  });

  return (
    <Dialog title={`${label} the matching rounds`}>
      <p className="muted">{scope}</p>
      {!preview && <Loading />}
      {preview?.failure && <FailureNotice failure={preview.failure} />}
      {preview?.output && <Chosen {...preview.output} />}
      {preview?.output && <Left {...preview.output} />}
      <CommandLine line={line} />
      <footer className="line">
        <button type="button" onClick={close}>
          Leave them
        </button>
        {only.length > 0 && <ActionButton look={decision === 'cancel' ? 'danger' : 'primary'} action={action} />}
      </footer>
    </Dialog>
  );
}
