import { useEffect, useState, type ReactNode } from 'react';
import type { OutputOf } from '../../contract/index.ts';
import type { Filter } from '../../contract/rounds/fields.ts';
import { call, type Reply } from '../engine/api.ts';
import { count, plural } from '../format.ts';
import { StateBadge } from '../ui/badge.tsx';
import { CommandLine } from '../ui/copy.tsx';
import { Dialog, useClose } from '../ui/dialog.tsx';
import { Empty, FailureNotice, Loading } from '../ui/placeholders.tsx';
import { ActionButton, commandAction } from './action.tsx';
import { commandLine } from './command-line.ts';
import { decisions, doneTo, touchedBy, type Decision, type Touched } from './decisions.ts';

const PREVIEWED = 8;

/** Such as "2 rounds and 1 workflow run". */
function amountOf({ rounds, runs }: Touched): string {
  if (runs.length === 0) return plural(rounds.length, 'round');
  return `${rounds.length > 0 ? `${plural(rounds.length, 'round')} and ` : ''}${plural(runs.length, 'workflow run')}`;
}

function Preview({ rounds, runs }: Touched): ReactNode {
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

/** The dialog that applies a decision to a filter. It shows a dry run first, so that the person sees what matches. */
export function DecideOnFilter({ decision, filter }: { decision: Decision; filter: Filter }): ReactNode {
  const [preview, setPreview] = useState<Reply<OutputOf<Decision>>>();
  useEffect(() => void call(decision, { ...filter, dry_run: true }).then(setPreview), [decision, filter]);
  const { label, scope } = decisions[decision];
  const line = commandLine(decision, [], filter);
  const matching = preview?.output ? touchedBy(preview.output) : { rounds: [], runs: [] };
  const close = useClose();
  const action = commandAction({
    label: `${label} ${amountOf(matching)}`,
    line,
    send: () => call(decision, filter).finally(close),
    done: (output) => `${doneTo(decision, touchedBy(output).rounds)} ${amountOf(touchedBy(output))}.`,
  });

  return (
    <Dialog title={`${label} the matching rounds`}>
      <p className="muted">{scope}</p>
      {!preview && <Loading />}
      {preview?.failure && <FailureNotice failure={preview.failure} />}
      {preview?.output && <Preview {...matching} />}
      <CommandLine line={line} />
      <footer className="line">
        <button type="button" onClick={close}>
          Leave them
        </button>
        {matching.rounds.length + matching.runs.length > 0 && (
          <ActionButton look={decision === 'cancel' ? 'danger' : 'primary'} action={action} />
        )}
      </footer>
    </Dialog>
  );
}
