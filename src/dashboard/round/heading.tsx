import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { ActionButtons, type Action } from '../actions/action.tsx';
import { links } from '../route.ts';
import { DetailHead } from '../ui/detail-head.tsx';
import { Icon } from '../ui/icon.tsx';
import { Ago } from '../ui/time.tsx';
import { StatusNotice } from '../ui/status-notice.tsx';

interface HeadingProps {
  round: Pick<
    RoundView,
    'id' | 'title' | 'label' | 'asked_by' | 'state' | 'created_at' | 'warnings' | 'error' | 'waiting'
  >;
  actions: Action[];
  /** The buttons that end its wait. */
  remedies?: Action[];
  /** The text that says where the round runs. */
  children: ReactNode;
}

/** Which round or panel this is, where it stands and why, and what can be done about it. */
export function Heading({ round, actions, remedies = [], children }: HeadingProps): ReactNode {
  const { id, title, label, state } = round;
  return (
    <>
      <DetailHead
        {...{ title, state, label, id }}
        linkTo={links.rounds}
        buttons={<ActionButtons actions={actions} urgent={state === 'needs_human' || state === 'failed'} />}
      >
        {children}
        {round.asked_by && <span>asked by {round.asked_by}</span>}
        <Ago time={round.created_at} />
      </DetailHead>
      <StatusNotice of={round}>{!round.error && <ActionButtons actions={remedies} urgent />}</StatusNotice>
      {round.warnings.length > 0 && (
        <div className="notice idle">
          <Icon name="alert" />
          <div>
            {round.warnings.map((warning) => (
              <p key={warning}>{warning}</p>
            ))}
          </div>
        </div>
      )}
    </>
  );
}
