import { useEffect, useState, type ReactNode } from 'react';
import type { OutputOf } from '../../contract/index.ts';
import type { Filter } from '../../contract/rounds.ts';
import type { RoundView } from '../../contract/views.ts';
import { call, type Reply } from '../engine/api.ts';
import { count, plural } from '../format.ts';
import { StateBadge } from '../ui/badge.tsx';
import { CommandLine } from '../ui/copy.tsx';
import { closeDialog, Dialog } from '../ui/dialog.tsx';
import { Empty, FailureNotice, Loading } from '../ui/placeholders.tsx';
import { ActionButton, report } from './action.tsx';
import { commandLine } from './command-line.ts';
import { decisions, doneTo, roundsIn, type Decision } from './decisions.ts';

const PREVIEWED = 8;

function Preview({ rounds }: { rounds: RoundView[] }): ReactNode {
  if (rounds.length === 0) return <Empty title="It applies to none of these rounds." />;
  return (
    <ul className="rows preview">
      {rounds.slice(0, PREVIEWED).map(({ id, title, state }) => (
        <li key={id}>
          <span className="clipped grow">{title}</span>
          <StateBadge state={state} />
        </li>
      ))}
      {rounds.length > PREVIEWED && <li className="muted">and {count(rounds.length - PREVIEWED)} more</li>}
    </ul>
  );
}

/** A dry run first, so that the person sees what the filter catches. */
export function DecideOnFilter({ decision, filter }: { decision: Decision; filter: Filter }): ReactNode {
  const [preview, setPreview] = useState<Reply<OutputOf<Decision>>>();
  useEffect(() => void call(decision, { ...filter, dry_run: true }).then(setPreview), [decision, filter]);
  const { label, scope } = decisions[decision];
  const line = commandLine(decision, [], filter);
  const rounds = roundsIn(preview?.output);

  async function run(): Promise<void> {
    const reply = await call(decision, filter);
    const changed = roundsIn(reply.output);
    report(reply, `${doneTo(decision, changed)} ${plural(changed.length, 'round')}.`, line);
    closeDialog();
  }

  return (
    <Dialog title={`${label} the matching rounds`}>
      <p className="muted">{scope}</p>
      {!preview && <Loading />}
      {preview?.failure && <FailureNotice failure={preview.failure} />}
      {preview?.output && <Preview rounds={rounds} />}
      <CommandLine line={line} />
      <footer>
        <button type="button" onClick={closeDialog}>
          Leave them
        </button>
        {rounds.length > 0 && (
          <ActionButton
            look={decision === 'cancel' ? 'danger' : 'primary'}
            action={{ label: `${label} ${plural(rounds.length, 'round')}`, line, run }}
          />
        )}
      </footer>
    </Dialog>
  );
}
