import { Fragment, useEffect, useRef, useState, type DOMAttributes, type ReactNode } from 'react';
import { Cell, useCell } from '../cell.ts';
import { Icon } from './icon.tsx';

/** The open dialog. It is held above the views, so that a live update which removes its button does not close it. */
const current = new Cell<ReactNode>(null);
let openings = 0;

export const openDialog = (dialog: ReactNode): void => current.set(<Fragment key={++openings}>{dialog}</Fragment>);

// A dialog is about the view that it was opened over.
addEventListener('hashchange', () => current.set(null));

/** Closes the calling dialog only: by the time that a slow reply comes, another may have been opened and typed in. */
export function useClose(): () => void {
  const [own] = useState(current.get);
  return () => {
    if (current.get() === own) current.set(null);
  };
}

export function DialogOutlet(): ReactNode {
  return useCell(current);
}

export function Dialog({ title, children, ...handlers }: { title: string } & DOMAttributes<HTMLElement>): ReactNode {
  const element = useRef<HTMLDialogElement>(null);
  const close = useClose();
  useEffect(() => {
    element.current?.showModal();
    element.current?.querySelector('textarea')?.focus();
  }, []);
  return (
    <dialog ref={element} aria-label={title} onClose={close} {...handlers}>
      <header className="line">
        <h2>{title}</h2>
        <button type="button" className="plain" aria-label="Close" onClick={close}>
          <Icon name="close" />
        </button>
      </header>
      {children}
    </dialog>
  );
}
