import { useEffect, useRef, type ReactNode } from 'react';
import { Cell, useCell } from '../cell.ts';
import { Icon } from './icon.tsx';

/** Held above the views, so that a live update which removes the button that opened it does not close it. */
const current = new Cell<ReactNode>(null);

export const openDialog = (dialog: ReactNode): void => current.set(dialog);
export const closeDialog = (): void => current.set(null);

export function DialogOutlet(): ReactNode {
  return useCell(current);
}

export function Dialog({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    element.current?.showModal();
    element.current?.querySelector('textarea')?.focus();
    return () => opener?.focus();
  }, []);
  return (
    <dialog ref={element} aria-label={title} onClose={closeDialog}>
      <header>
        <h2>{title}</h2>
        <button type="button" className="plain" aria-label="Close" onClick={closeDialog}>
          <Icon name="close" />
        </button>
      </header>
      {children}
    </dialog>
  );
}
