import type { BatchView } from '../../contract/batches/views.ts';
import { commandAction, type Action } from '../actions/action.tsx';
import { commandLine } from '../actions/command-line.ts';
import { askingFirst } from '../actions/confirm.tsx';
import { call } from '../engine/api.ts';
import { plural } from '../format.ts';
import { bytesOf, saveFile } from '../ui/save-file.ts';
import { toast } from '../ui/toast.tsx';

const download = ({ id }: BatchView): Action => ({
  label: 'Download the sheet',
  line: commandLine('result', [id], { output: 'FILE' }),
  needs: 'read',
  async run() {
    const { output, failure } = await call('batch.sheet', { id });
    if (failure) toast({ failure });
    else saveFile(output.name, bytesOf(output.base64));
  },
});

function askAgain({ id, file, can_retry, counts }: BatchView): Action {
  const left = counts.failed + counts.cancelled - can_retry;
  const action = commandAction({
    label: 'Ask the failed again',
    line: commandLine('retry', [id]),
    send: () => call('batch.retry', { id }),
    done: ({ retried }) => `Queued ${plural(retried, 'row')} again.`,
  });
  const leaves = left > 0 ? ` It leaves ${plural(left, 'row')} whose prompt the site may already have.` : '';
  return askingFirst(action, {
    title: 'Ask the failed rows again?',
    subject: file,
    consequence: `Each row that failed or was cancelled takes another prompt. Answered rows stay as they are.${leaves}`,
    yes: `Ask ${plural(can_retry, 'row')} again`,
  });
}

function cancel({ id, file, counts }: BatchView): Action {
  const action = commandAction({
    label: 'Cancel',
    line: commandLine('cancel', [id]),
    send: () => call('batch.cancel', { id }),
    done: ({ ended_at }) => `${ended_at ? 'Cancelled' : 'Still cancelling'} the batch.`,
  });
  const unfinished = plural(counts.queued + counts.running + counts.needs_human, 'unfinished row');
  return askingFirst(action, {
    title: 'Cancel this batch?',
    subject: file,
    consequence: `This stops ${unfinished}, also in the middle of an answer. The answers so far are kept.`,
    yes: 'Cancel the batch',
  });
}

export const batchActions = (batch: BatchView): Action[] =>
  [batch.can_retry > 0 && askAgain(batch), download(batch), !batch.ended_at && cancel(batch)].filter(
    (action) => !!action,
  );
