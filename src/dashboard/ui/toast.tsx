import type { ReactNode } from 'react';
import type { Failure } from '../../base/errors.ts';
import { Cell, useCell } from '../cell.ts';
import { Icon } from './icon.tsx';
import { FailureNotice } from './placeholders.tsx';

const SHOWN_MS = 6000;

type Toast = { done: string; line: string } | { failure: Failure };

const current = new Cell<Toast | null>(null);

/** Shows a toast. A failure stays until it is dismissed or replaced. */
export function toast(message: Toast): void {
  current.set(message);
  if ('done' in message) setTimeout(() => current.get() === message && current.set(null), SHOWN_MS);
}

export function ToastOutlet(): ReactNode {
  const message = useCell(current);
  return (
    <aside className="toast" aria-live="polite" aria-label="Outcome">
      {message && 'failure' in message && <FailureNotice failure={message.failure} />}
      {message && 'done' in message && (
        <div className="notice good">
          <Icon name="check" />
          <div>
            <strong>{message.done}</strong>
            <p className="muted">
              <code>{message.line}</code>
            </p>
          </div>
        </div>
      )}
      {message && (
        <button type="button" className="plain" aria-label="Dismiss" onClick={() => current.set(null)}>
          <Icon name="close" />
        </button>
      )}
    </aside>
  );
}
