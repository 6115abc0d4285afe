import { useState, type ReactNode } from 'react';
import { CommandLine } from '../ui/copy.tsx';
import { Dialog, openDialog, useClose } from '../ui/dialog.tsx';
import { ActionButton, type Action } from './action.tsx';

interface Question {
  /** Such as "Cancel this round?". */
  title: string;
  /** The name of what would be acted on. */
  subject?: string;
  /** What would happen that cannot be undone. */
  consequence: ReactNode;
  /** The label of the button that goes ahead. */
  yes: string;
  /** A statement that the person must tick first. */
  attestation?: string;
}

function Confirm({ action, question }: { action: Action; question: Question }): ReactNode {
  const { title, subject, consequence, yes, attestation } = question;
  const [isAttested, setAttested] = useState(!attestation);
  const close = useClose();
  async function run(): Promise<void> {
    await action.run();
    close();
  }
  return (
    <Dialog title={title}>
      {subject && <blockquote>{subject}</blockquote>}
      <p>{consequence}</p>
      {attestation && (
        <label className="check">
          <input type="checkbox" checked={isAttested} onChange={({ target }) => setAttested(target.checked)} />
          {attestation}
        </label>
      )}
      <CommandLine line={action.line} />
      <footer className="line">
        <button type="button" onClick={close}>
          Leave it
        </button>
        <fieldset disabled={!isAttested}>
          <ActionButton look="danger" action={{ ...action, label: yes, run }} />
        </fieldset>
      </footer>
    </Dialog>
  );
}

/** Makes an action that cannot be undone ask first. */
export const askingFirst = (action: Action, question: Question): Action => ({
  ...action,
  label: `${action.label}…`,
  run: () => openDialog(<Confirm action={action} question={question} />),
});
