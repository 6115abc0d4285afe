import { useTransition, type ReactNode } from 'react';
import type { Reply } from '../engine/api.ts';
import { refreshEverything } from '../engine/changes.ts';
import { toast } from '../ui/toast.tsx';

export interface Action {
  label: string;
  /** Its equivalent on a terminal. */
  line: string;
  run(): Promise<void> | void;
}

/** Tells the person how a command went, and shows its effect. */
export function report({ failure }: Reply<unknown>, done: string, line: string): void {
  toast(failure ? { failure } : { done, line });
  refreshEverything();
}

export function ActionButton({ action, look }: { action: Action; look?: 'primary' | 'danger' }): ReactNode {
  const [isRunning, start] = useTransition();
  // Not `disabled`, which would drop the keyboard's focus.
  return (
    <button
      type="button"
      className={look}
      title={action.line}
      aria-disabled={isRunning}
      onClick={() => isRunning || start(() => action.run())}
    >
      {action.label}
    </button>
  );
}

/** If the first is a remedy, it stands out. */
export function ActionButtons({ actions, urgent }: { actions: Action[]; urgent: boolean }): ReactNode {
  return (
    <div className="buttons">
      {actions.map((action, index) => (
        <ActionButton key={action.label} action={action} look={urgent && index === 0 ? 'primary' : undefined} />
      ))}
    </div>
  );
}
