import type { ReactNode } from 'react';
import type { Failure } from '../../contract/errors.ts';
import { Cell, useCell } from '../cell.ts';
import { Icon } from './icon.tsx';
import { FailureNotice } from './placeholders.tsx';

const SHOWN_MS = 6000;

type Toast = { done: string; line: string } | { failure: Failure };

const current = new Cell<Toast | null>(null);

/** A failure stays until it is dismissed or replaced. */
export function toast(news: Toast): void {
  current.set(news);
  if ('done' in news) setTimeout(() => current.get() === news && current.set(null), SHOWN_MS);
}

export function ToastOutlet(): ReactNode {
  const news = useCell(current);
  return (
    <aside className="toast" aria-live="polite" aria-label="Outcome">
      {news && 'failure' in news && <FailureNotice failure={news.failure} />}
      {news && 'done' in news && (
        <div className="notice good">
          <Icon name="check" />
          <div>
            <strong>{news.done}</strong>
            <p className="muted">
              <code>{news.line}</code>
            </p>
          </div>
        </div>
      )}
      {news && (
        <button type="button" className="plain" aria-label="Dismiss" onClick={() => current.set(null)}>
          <Icon name="close" />
        </button>
      )}
    </aside>
  );
}
