import { useEffect, useId, useRef, useState, useTransition, type KeyboardEvent, type ReactNode } from 'react';
import { failureOf, type Failure } from '../../base/errors.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { assertFewEnough } from '../../contract/rounds/attachments.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { Cell, useCell } from '../cell.ts';
import { siteNamed, useOverview, type Overview, type Site } from '../engine/overview.ts';
import { go, links } from '../route.ts';
import { CommandLine } from '../ui/copy.tsx';
import { Dialog, useClose } from '../ui/dialog.tsx';
import { LabelInput } from '../ui/label-input.tsx';
import { FailureNotice } from '../ui/placeholders.tsx';
import { toast } from '../ui/toast.tsx';
import { Attachments, takingFiles, upload } from './attachments.tsx';
import { commandLine } from './command-line.ts';
import { lineFor, modesOf, queueDraft } from './draft-request.ts';
import { blankDraft, draftNamed, modes, type Draft } from './draft.ts';
import { ModelFields, SelectField, SiteChooser, toggled } from './site-fields.tsx';

interface ComposeProps {
  /** The round to follow up. */
  parent?: RoundView;
  /** A round that got no answer, and what it asked. */
  again?: { id: string; draft: Draft };
}

/** A form's title, the name of its draft, and what that starts as. */
function purposeOf(
  { parent, again }: ComposeProps,
  defaultSite: string,
): { title: string; name: string; initial: Draft } {
  if (again) return { title: 'Ask again', name: `again ${again.id}`, initial: again.draft };
  if (!parent) return { title: 'New round', name: 'new', initial: blankDraft({ sites: [defaultSite] }) };
  const { id, provider, profile, label } = parent;
  const conversation = { parentId: id, isKept: true };
  const initial = blankDraft({ sites: [provider], profile, label: label ?? '', conversation });
  return { title: 'Follow up', name: `follow ${id}`, initial };
}

export function submitOnCtrlEnter({ key, ctrlKey, metaKey, currentTarget }: KeyboardEvent<HTMLTextAreaElement>): void {
  if (key === 'Enter' && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
}

/** How many uploads are under way. One outlasts its dialog, and a draft must not go without its file. */
const uploads = new Cell(0);

/** The form's two slow jobs, copying files and queueing, and the last thing that went wrong. */
export function useSubmission(cell: Cell<Draft>, initial: Draft, onQueued: (id: string) => void) {
  const [failure, setFailure] = useState<Failure>();
  const isUploading = useCell(uploads) > 0;
  const [isSending, startSending] = useTransition();
  const isOpen = useRef(true);
  useEffect(() => () => void (isOpen.current = false), []);

  const refuse = (refusal: Failure): void => (isOpen.current ? setFailure(refusal) : toast({ failure: refusal }));

  async function attach(picked: File[]): Promise<void> {
    setFailure(undefined);
    uploads.set(uploads.get() + 1);
    const total = cell.get().files.length + picked.length;
    const refusals: Failure[] = [];
    for (const file of picked) {
      try {
        assertFewEnough(total);
        const stored = await upload(file);
        const others = cell.get().files.filter(({ name, hash }) => name !== stored.name || hash !== stored.hash);
        cell.set({ ...cell.get(), files: [...others, stored] });
      } catch (error) {
        refusals.push(failureOf(error));
      }
    }
    const message = [...new Set(refusals.map((refusal) => refusal.message))].join(' ');
    if (refusals[0]) refuse({ ...refusals[0], message, hint: '' });
    uploads.set(uploads.get() - 1);
  }

  async function send(sites: Site[]): Promise<void> {
    const sent = cell.get();
    // This stores the request id of a draft that was never edited.
    cell.set(sent);
    const { output, failure: refusal } = await queueDraft(sent, sites);
    // An earlier text was queued, but its reply was lost. Once the person is told, this one may be a new round.
    if (refusal?.code === 'key_conflict') cell.set({ ...cell.get(), requestId: mintRoundId() });
    if (refusal) return refuse(refusal);
    const where = initial.conversation ? {} : { sites: sent.sites.slice(0, 1), profile: sent.profile };
    // What was typed while the reply was on its way is the next draft.
    const next = cell.get().prompt === sent.prompt ? { ...initial, ...where } : cell.get();
    cell.set({ ...next, requestId: mintRoundId() });
    if (!isOpen.current) return toast({ done: 'Queued.', line: commandLine('status', [output.id]) });
    onQueued(output.id);
  }

  return {
    failure,
    setFailure,
    isUploading,
    isBusy: isUploading || isSending,
    attach: (picked: File[]): void => void attach(picked),
    send: (sites: Site[]): void => startSending(() => send(sites)),
  };
}

function Form({ overview, ...props }: ComposeProps & { overview: Overview }): ReactNode {
  const [{ title, name, initial }] = useState(() => purposeOf(props, overview.default_provider));
  const cell = draftNamed(name, initial);
  const draft = useCell(cell);
  const labelId = useId();
  const edit = (changes: Partial<Draft>): void => cell.set({ ...cell.get(), ...changes });
  const close = useClose();
  const { failure, setFailure, isUploading, isBusy, attach, send } = useSubmission(cell, initial, (id) => {
    close();
    go(links.round(id));
  });

  const { conversation, isPanel } = draft;
  const isNewChat = !conversation?.isKept;
  const sites = draft.sites.map((site) => siteNamed(overview, site));
  const profiles = overview.profiles.map((profile) => profile.name);
  const offeredModes = modesOf(sites).filter((mode) => isNewChat || (mode !== 'temporary' && mode !== 'work'));
  const takesFiles = draft.files.length > 0 || sites.every(({ abilities }) => abilities.includes('files'));

  return (
    <Dialog title={title} {...takingFiles(attach)}>
      <form
        className="compose"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isBusy) send(sites);
        }}
      >
        {props.parent && <blockquote>{props.parent.title}</blockquote>}
        <textarea
          aria-label="Prompt"
          required
          rows={6}
          placeholder="What do you want to ask?"
          value={draft.prompt}
          onChange={({ target }) => edit({ prompt: target.value })}
          onKeyDown={submitOnCtrlEnter}
        />
        {takesFiles && (
          <Attachments
            files={draft.files}
            isUploading={isUploading}
            onPick={attach}
            onChange={(files) => edit({ files })}
          />
        )}
        {props.again && conversation && (
          <label className="check">
            <input
              type="checkbox"
              checked={conversation.isKept}
              onChange={() =>
                edit({
                  conversation: { ...conversation, isKept: isNewChat },
                  isPanel: false,
                  sites: initial.sites,
                  profile: initial.profile,
                })
              }
            />
            In the same conversation
          </label>
        )}
        {isNewChat && <SiteChooser draft={draft} edit={edit} overview={overview} />}
        {sites.map((site) => (
          <ModelFields key={site.name} site={site} draft={draft} edit={edit} onFailure={setFailure} />
        ))}
        <div className="fields">
          {isPanel && (
            <SelectField
              label="Judge"
              blank="None"
              options={overview.providers}
              value={draft.judge}
              onChange={(judge) => edit({ judge })}
            />
          )}
          {isNewChat && (profiles.length > 1 || !!draft.profile) && (
            <SelectField
              label="Profile"
              blank="The default"
              options={profiles}
              value={draft.profile}
              onChange={(profile) => edit({ profile })}
            />
          )}
          <div className="field">
            <label htmlFor={labelId}>Label</label>
            <LabelInput
              id={labelId}
              maxLength={200}
              placeholder="Optional"
              value={draft.label}
              onChange={({ target }) => edit({ label: target.value })}
            />
          </div>
        </div>
        <div className="chips">
          {offeredModes.map((mode) => (
            <label key={mode} className="check">
              <input
                type="checkbox"
                checked={draft.modes.includes(mode)}
                onChange={() => edit({ modes: toggled(draft.modes, mode) })}
              />
              {modes[mode].label}
            </label>
          ))}
        </div>
        <CommandLine line={lineFor(draft, sites)} />
        <footer>
          {failure && <FailureNotice failure={failure} />}
          <div className="line">
            <span className="muted small grow">
              <span className="wide-only">
                <kbd>Ctrl</kbd> <kbd>Enter</kbd> queues it. Closing keeps the draft.
              </span>
            </span>
            <button type="submit" className="primary" aria-disabled={isBusy}>
              Queue it
            </button>
          </div>
        </footer>
      </form>
    </Dialog>
  );
}

/** The form for a new round or panel, for a follow-up, and for asking again. */
export function Compose(props: ComposeProps): ReactNode {
  const overview = useOverview();
  return overview && <Form overview={overview} {...props} />;
}
