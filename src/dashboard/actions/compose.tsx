import { useState, useTransition, type KeyboardEvent, type ReactNode } from 'react';
import type { Failure } from '../../base/errors.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { call } from '../engine/api.ts';
import { useOverview } from '../engine/overview.ts';
import { go, links } from '../route.ts';
import { CommandLine } from '../ui/copy.tsx';
import { Dialog, useClose } from '../ui/dialog.tsx';
import { FailureNotice } from '../ui/placeholders.tsx';
import { commandLine } from './command-line.ts';

const mintRequestId = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(14)), (random) => (random % 36).toString(36)).join('');

function submitOnCtrlEnter({ key, ctrlKey, metaKey, currentTarget }: KeyboardEvent<HTMLTextAreaElement>): void {
  if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
}

function explainFailure(failure: Failure): Failure {
  if (failure.code !== 'key_conflict') return failure;
  const id = String(failure.details.id);
  return {
    ...failure,
    message: `What you submitted before your edit was queued after all, as round ${id}. The edit has not been queued.`,
    hint: `Queue it again to send it as another round. To stop the first: surf cancel ${id}`,
  };
}

/** The form for a new round or, with a parent, a follow-up. */
export function Compose({ parent }: { parent?: RoundView }): ReactNode {
  const { profiles = [], providers = [] } = useOverview() ?? {};
  const accounts = profiles.flatMap(({ name: profile }) =>
    providers.map((provider) => ({ account: `${profile}/${provider}`, profile, provider })),
  );
  // However often the form is submitted, one id queues one round.
  const [requestId, setRequestId] = useState(mintRequestId);
  const [prompt, setPrompt] = useState('');
  const [label, setLabel] = useState(parent?.label ?? '');
  const [accountName, setAccountName] = useState('');
  const [failure, setFailure] = useState<Failure>();
  const [isSending, startSending] = useTransition();
  const close = useClose();

  const account = accounts.find((candidate) => candidate.account === accountName);
  // A person who fills in the form anew means a new round, even with the same words.
  const flags = { provider: account?.provider, profile: account?.profile, label: label || undefined, again: true };
  const positionals = [...(parent ? [parent.id] : []), prompt || 'PROMPT'];

  async function send(): Promise<void> {
    const input = { ...flags, prompt, request_id: requestId };
    const reply = await (parent ? call('follow', { ...input, id: parent.id }) : call('ask', input));
    // An earlier text was queued, but its reply was lost. Once the person is told, this one may be a new round.
    if (reply.failure?.code === 'key_conflict') setRequestId(mintRequestId());
    if (reply.failure) return setFailure(reply.failure);
    close();
    go(links.round(reply.output.id));
  }

  return (
    <Dialog title={parent ? 'Follow up' : 'New round'}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          startSending(send);
        }}
      >
        {parent && <blockquote>{parent.title}</blockquote>}
        <label>
          Prompt
          <textarea
            required
            rows={7}
            value={prompt}
            onChange={({ target }) => setPrompt(target.value)}
            onKeyDown={submitOnCtrlEnter}
          />
        </label>
        <div className="fields">
          {!parent && (
            <label>
              Account
              <select value={accountName} onChange={({ target }) => setAccountName(target.value)}>
                <option value="">The default</option>
                {accounts.map(({ account: name }) => (
                  <option key={name}>{name}</option>
                ))}
              </select>
            </label>
          )}
          <label>
            Label
            <input
              maxLength={200}
              placeholder="Optional"
              value={label}
              onChange={({ target }) => setLabel(target.value)}
            />
          </label>
        </div>
        {failure && <FailureNotice failure={explainFailure(failure)} />}
        <CommandLine line={commandLine(parent ? 'follow' : 'ask', positionals, { ...flags, detach: true })} />
        <footer className="line">
          <span className="muted grow">
            <kbd>Ctrl</kbd> <kbd>Enter</kbd>
          </span>
          <button type="submit" className="primary" aria-disabled={isSending}>
            Queue it
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
