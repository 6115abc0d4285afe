import { useTransition, type MouseEvent, type ReactNode } from 'react';
import { may, type Reply } from '../engine/api.ts';
import { refreshEverything } from '../engine/changes.ts';
import { dismissFailure, toast } from '../ui/toast.tsx';

export interface Action {
  label: string;
  /** The command line that does the same. */
  line: string;
  /** The scope that it takes, if that is not `rounds`. */
  needs?: 'read' | 'full';
  run(): Promise<void> | void;
}

interface CommandActionOptions<Output> extends Omit<Action, 'run'> {
  send: () => Promise<Reply<Output>>;
  /** The message to show on success. */
  done: (output: Output) => string;
}

/** An action that is one command. It tells the person how that went, and shows its effect. */
export function commandAction<Output>({ label, line, needs, send, done }: CommandActionOptions<Output>): Action {
  async function run(): Promise<void> {
    const reply = await send();
    toast(reply.failure ? { failure: reply.failure } : { done: done(reply.output), line });
    refreshEverything();
  }
  return { label, line, needs, run };
}

const isAllowed = ({ needs }: Action): boolean => may(needs ?? 'rounds');

export function ActionButton({ action, look }: { action: Action; look?: 'primary' | 'danger' }): ReactNode {
  const [isRunning, start] = useTransition();
  // A double click's second click is ignored: another action may be here by then, such as the next approval.
  const onClick = ({ detail: clicks }: MouseEvent): void => {
    if (isRunning || clicks > 1) return;
    dismissFailure();
    start(() => action.run());
  };
  if (!isAllowed(action)) return null;
  // The button is never `disabled`, which would drop the keyboard's focus.
  return (
    <button type="button" className={look} title={action.line} aria-disabled={isRunning || undefined} onClick={onClick}>
      {action.label}
    </button>
  );
}

/** A row of actions, whose first stands out if `urgent`. A button whose command changes loses the keyboard's focus. */
export function ActionButtons({ actions, urgent }: { actions: Action[]; urgent?: boolean }): ReactNode {
  return (
    <div className="buttons">
      {actions.filter(isAllowed).map((action, index) => (
        <ActionButton
          key={`${action.label} ${action.line}`}
          action={action}
          look={urgent && index === 0 ? 'primary' : undefined}
        />
      ))}
    </div>
  );
}
