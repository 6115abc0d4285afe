import type { ReactNode } from 'react';
import type { Failure } from '../../base/errors.ts';
import { Cell, useCell } from '../cell.ts';
import { connection } from '../engine/changes.ts';
import { Icon } from './icon.tsx';
import { FailureNotice } from './placeholders.tsx';

const SHOWN_MS = { done: 6000, failure: 20_000 };

type Toast = { done: string; line: string } | { failure: Failure };

const current = new Cell<Toast | null>(null);

/** Removes a failure's toast, once what it says may no longer be true. */
export function dismissFailure(): void {
  const message = current.get();
  if (message && 'failure' in message) current.set(null);
}

addEventListener('hashchange', dismissFailure);
connection.subscribe(() => connection.get() === 'live' && dismissFailure());

export function toast(message: Toast): void {
  current.set(message);
  setTimeout(() => current.get() === message && current.set(null), SHOWN_MS['done' in message ? 'done' : 'failure']);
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
