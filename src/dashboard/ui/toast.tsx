import type { ReactNode } from 'react';
import type { Failure } from '../../base/errors.ts';
import { Cell, useCell } from '../cell.ts';
import { Icon } from './icon.tsx';
import { FailureNotice } from './placeholders.tsx';

const SHOWN_MS = 6000;

type Toast = { done: string; line: string } | { failure: Failure };

const current = new Cell<Toast | null>(null);

/** A failure stays until it is dismissed or replaced. */
export function toast(eventBus: Toast): void {
  current.set(eventBus);
  if ('done' in eventBus) setTimeout(() => current.get() === eventBus && current.set(null), SHOWN_MS);
}

export function ToastOutlet(): ReactNode {
  const eventBus = useCell(current);
  return (
    <aside className="toast" aria-live="polite" aria-label="Outcome">
      {eventBus && 'failure' in eventBus && <FailureNotice failure={eventBus.failure} />}
      {eventBus && 'done' in eventBus && (
        <div className="notice good">
          <Icon name="check" />
          <div>
            <strong>{eventBus.done}</strong>
            <p className="muted">
              <code>{eventBus.line}</code>
            </p>
          </div>
        </div>
      )}
      {eventBus && (
        <button type="button" className="plain" aria-label="Dismiss" onClick={() => current.set(null)}>
          <Icon name="close" />
        </button>
      )}
    </aside>
  );
}
