import type { Conditions } from '../../conditions.ts';
import { replyOf, type Turn } from '../../conversation.ts';

/** Copies an answer. The clipboard is looked up at the click, as on the real page. */
export function copyAnswer(turn: Turn, mode: Conditions['copy']): void {
  const { text } = replyOf(turn);
  if (mode === 'write')
    void navigator.clipboard.write([new ClipboardItem({ 'text/plain': new Blob([text], { type: 'text/plain' }) })]);
  else if (mode !== 'broken')
    void navigator.clipboard.writeText(mode === 'lossy' ? text.replaceAll(/\\([()[\]])/g, '$1') : text);
}
