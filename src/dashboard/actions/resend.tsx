import { useState, type ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { call } from '../engine/api.ts';
import { CommandLine } from '../ui/copy.tsx';
import { Dialog, useClose } from '../ui/dialog.tsx';
import { OutsideLink } from '../ui/outside-link.tsx';
import { ActionButton, commandAction } from './action.tsx';
import { commandLine } from './command-line.ts';

/** The dialog that confirms a resend, which is the one action that can send a prompt twice. */
export function ConfirmResend({ round: { id, title, conversation_url } }: { round: RoundView }): ReactNode {
  const [hasChecked, setHasChecked] = useState(false);
  const close = useClose();
  const resend = commandAction({
    label: 'Resend',
    line: commandLine('resend', [id]),
    send: () => call('resend', { id }).finally(close),
    done: () => 'The round will be sent again.',
  });

  return (
    <Dialog title="Send this prompt again?">
      <blockquote>{title}</blockquote>
      <p>
        surf cannot tell whether the site took it. If it did, this sends it a second time. Look in{' '}
        <OutsideLink href={conversation_url ?? undefined}>the site’s recent conversations</OutsideLink> first.
      </p>
      <label className="check">
        <input type="checkbox" checked={hasChecked} onChange={({ target }) => setHasChecked(target.checked)} />I have
        looked, and the site does not have it
      </label>
      <CommandLine line={resend.line} />
      <footer className="line">
        <button type="button" onClick={close}>
          Leave it
        </button>
        <fieldset disabled={!hasChecked}>
          <ActionButton look="danger" action={resend} />
        </fieldset>
      </footer>
    </Dialog>
  );
}
