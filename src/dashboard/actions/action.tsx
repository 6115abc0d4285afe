import { useTransition, type MouseEvent, type ReactNode } from 'react';
import type { Reply } from '../engine/api.ts';
import { refreshEverything } from '../engine/changes.ts';
import { toast } from '../ui/toast.tsx';

export interface Action {
  label: string;
  /** Its equivalent on a terminal. */
  line: string;
  run(): Promise<void> | void;
}

interface Sending<Output> extends Omit<Action, 'run'> {
  send: () => Promise<Reply<Output>>;
  /** What to say if it went through. */
  done: (output: Output) => string;
}

/** An action that is one command. It tells the person how that went, and shows its effect. */
export function commandAction<Output>({ label, line, send, done }: Sending<Output>): Action {
  async function run(): Promise<void> {
    const reply = await send();
    toast(reply.failure ? { failure: reply.failure } : { done: done(reply.output), line });
    refreshEverything();
  }
  return { label, line, run };
}

export function ActionButton({ action, look }: { action: Action; look?: 'primary' | 'danger' }): ReactNode {
  const [isRunning, start] = useTransition();
  // By the second click of a double click another action may stand here, such as the approval of the next step.
  const onClick = ({ detail: clicks }: MouseEvent): void => {
    if (!isRunning && clicks < 2) start(() => action.run());
  };
  // Not `disabled`, which would drop the keyboard's focus.
  return (
    <button type="button" className={look} title={action.line} aria-disabled={isRunning} onClick={onClick}>
      {action.label}
    </button>
  );
}

/** If the first is a remedy, it stands out. A button that comes to mean another command loses the keyboard. */
export function ActionButtons({ actions, urgent }: { actions: Action[]; urgent: boolean }): ReactNode {
  return (
    <div className="buttons">
      {actions.map((action, index) => (
        <ActionButton
          key={`${action.label} ${action.line}`}
          action={action}
          look={urgent && index === 0 ? 'primary' : undefined}
        />
      ))}
    </div>
  );
}
