import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { endsByItself } from '../engine/waits.ts';
import { Icon } from './icon.tsx';
import { FailureNotice, Hint } from './placeholders.tsx';
import { ResumesAt } from './time.tsx';

type Status = Pick<RoundView, 'error' | 'waiting'> & { state: string };

/** What to do about the waits whose message does not say. */
const advices: Record<string, string | undefined> = {
  browser_unreachable: 'Open that browser. Its rounds then go on by themselves.',
};

/** A reason for waiting, which may end in the command that removes it. That is shown apart, as code. */
export function WaitReason({
  waiting: { code, message, until },
  children,
}: {
  children?: ReactNode;
  waiting: NonNullable<Status['waiting']>;
}): ReactNode {
  const [, reason = message, advice = advices[code]] = /^(.*?\.) ([A-Z].*: surf .*)$/s.exec(message) ?? [];
  return (
    <>
      <p>
        <strong>{reason}</strong> {until && <ResumesAt at={until} />} {children}
      </p>
      {advice && <Hint text={advice} />}
    </>
  );
}

/** Why a round or a run has stopped, or what it waits for. `children` are the buttons that end the wait. */
export function StatusNotice({
  of: { state, error, waiting },
  children,
}: {
  of: Status;
  children?: ReactNode;
}): ReactNode {
  if (state === 'cancelled') return null;
  if (error)
    return (
      <FailureNotice failure={error} tone={state === 'failed' ? 'bad' : 'warn'}>
        {children}
      </FailureNotice>
    );
  if (!waiting) return null;
  const isStuck = !endsByItself(waiting);
  return (
    <div className={isStuck ? 'notice warn' : 'notice idle'}>
      <Icon name={isStuck ? 'alert' : 'clock'} />
      <div className="grow">
        <WaitReason waiting={waiting}>
          <code className="tag">{waiting.code}</code>
        </WaitReason>
      </div>
      {children}
    </div>
  );
}
