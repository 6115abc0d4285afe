import { useEffect, useState, type ReactNode } from 'react';
import { mintRoundId, panelIdOf } from '../../contract/ids.ts';
import type { ThreadView, TurnView } from '../../contract/threads/views.ts';
import { Attachments, takingFiles } from '../actions/attachments.tsx';
import { submitOnCtrlEnter, useSubmission } from '../actions/compose.tsx';
import { blankDraft, draftNamed } from '../actions/draft.ts';
import { useCell } from '../cell.ts';
import { refreshEverything } from '../engine/changes.ts';
import { siteNamed, useOverview } from '../engine/overview.ts';
import { FailureNotice } from '../ui/placeholders.tsx';
import { hasEnded, jobOf } from './use-thread.ts';

const takesReply = ({ answers }: TurnView): boolean => answers.some(({ actions }) => actions?.includes('follow'));

/** What a person should know of where a reply goes, if that is not simply next. */
function noteOn({ turns, turn_count }: ThreadView, parent: TurnView): string | undefined {
  const later = turns.length - 1 - turns.indexOf(parent);
  if (later > 0) return `It follows turn ${turn_count - later}, the last that can be followed up.`;
  return hasEnded(parent) ? undefined : 'It is sent once the answer above is whole.';
}

/** The form for a thread's next prompt. Its draft outlasts a reload, and is queued once however often it is submitted. */
export function ReplyBox({ thread, onQueued }: { thread: ThreadView; onQueued: (id: string) => void }): ReactNode {
  const overview = useOverview();
  const [initial] = useState(() => blankDraft({ conversation: { isKept: true } }));
  const cell = draftNamed(`reply ${thread.id}`, initial);
  const { prompt, files, requestId } = useCell(cell);
  const { failure, setFailure, isUploading, isBusy, attach, send } = useSubmission(cell, initial, (id) => {
    refreshEverything();
    onQueued(id);
  });

  // A reply that seemed to fail may have been queued all the same.
  const arrived = thread.turns.find(({ id }) => id === requestId || id === panelIdOf(requestId));
  useEffect(() => {
    if (!arrived || isBusy) return;
    const draft = cell.get();
    cell.set({ ...(draft.prompt.trim() === arrived.prompt.trim() ? initial : draft), requestId: mintRoundId() });
    setFailure(undefined);
  }, [arrived, isBusy, cell, initial, setFailure]);

  const parent = thread.turns.findLast(takesReply);
  if (!parent)
    return (
      thread.turns.length === thread.turn_count && (
        <p className="muted">A reply needs a turn with an answer, in a chat that can be opened again.</p>
      )
    );
  const names = parent.answers.flatMap(({ provider, is_judge }) => (is_judge ? [] : provider));
  const sites = names.map((name) => siteNamed(overview, name));

  return (
    <form
      className="card compose reply"
      onSubmit={(event) => {
        event.preventDefault();
        if (isBusy) return;
        setFailure(undefined);
        cell.set({ ...cell.get(), conversation: { parentId: jobOf(parent), isKept: true } });
        send(sites);
      }}
      {...takingFiles(attach)}
    >
      {failure && <FailureNotice failure={failure} />}
      <textarea
        required
        aria-label="Reply"
        placeholder={`Reply to ${sites.map(({ title }) => title).join(', ')}`}
        value={prompt}
        onChange={({ target }) => cell.set({ ...cell.get(), prompt: target.value })}
        onKeyDown={submitOnCtrlEnter}
      />
      <div className="line wrapping">
        {(files.length > 0 || sites.every(({ abilities }) => abilities.includes('files'))) && (
          <Attachments
            files={files}
            isUploading={isUploading}
            onPick={attach}
            onChange={(kept) => cell.set({ ...cell.get(), files: kept })}
          />
        )}
        <div className="line sending">
          <span className="muted small">
            {noteOn(thread, parent) ?? (
              <span className="wide-only">
                <kbd>Ctrl</kbd> <kbd>Enter</kbd>
              </span>
            )}
          </span>
          <button type="submit" className="primary" aria-disabled={isBusy}>
            Send
          </button>
        </div>
      </div>
    </form>
  );
}
