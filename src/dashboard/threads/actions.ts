import { threadMarkdown } from '../../contract/threads/text.ts';
import type { ThreadView } from '../../contract/threads/views.ts';
import type { Action } from '../actions/action.tsx';
import { commandLine } from '../actions/command-line.ts';
import { askingFirst } from '../actions/confirm.tsx';
import { call } from '../engine/api.ts';
import { plural } from '../format.ts';
import { go, links } from '../route.ts';
import { saveFile } from '../ui/save-file.ts';
import { toast } from '../ui/toast.tsx';
import { hasEnded } from './use-thread.ts';

function exportAs(id: string, format: string, extension: string, textOf: (thread: ThreadView) => string): Action {
  const output = `thread-${id}.${extension}`;
  return {
    label: `Export ${format}`,
    line: commandLine('thread', [id], { output }),
    needs: 'read',
    async run() {
      const { output: whole, failure } = await call('thread', { id });
      if (failure) toast({ failure });
      else saveFile(output, `${textOf(whole)}\n`);
    },
  };
}

function remove({ id, title, turn_count }: ThreadView): Action {
  const line = commandLine('delete', [id], { thread: true });
  async function run(): Promise<void> {
    const { failure } = await call('delete', { id, thread: true });
    toast(failure ? { failure } : { done: 'Deleted the thread.', line });
    if (!failure) go(links.threads());
  }
  return askingFirst(
    { label: 'Delete', line, needs: 'full', run },
    {
      title: 'Delete this thread?',
      subject: title,
      consequence: `surf’s copy of its ${plural(turn_count, 'turn')} is deleted for good, with the files and receipts. The conversation stays on the site.`,
      yes: 'Delete the thread',
    },
  );
}

/** A thread can be deleted only once all its rounds have ended. */
export const threadActions = (thread: ThreadView): Action[] => [
  exportAs(thread.id, 'Markdown', 'md', (whole) => threadMarkdown(whole)),
  exportAs(thread.id, 'JSON', 'json', (whole) => JSON.stringify(whole, null, 2)),
  ...(thread.turns.every(hasEnded) ? [remove(thread)] : []),
];
