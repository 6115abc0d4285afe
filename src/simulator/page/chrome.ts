import { replyOf, type Boot, type Conditions, type Turn } from '../model.ts';
import { escape } from './html.ts';

export function sidebarLink({ id, title }: Boot['recent'][number]): string {
  return `<a class="__menu-item" href="/c/${id}" aria-label="${escape(title)}">${escape(title)}</a>`;
}

export function sidebar({ conditions, recent }: Boot): string {
  if (conditions.access === 'guest')
    return '<header><button data-testid="login-button">Log in</button><button>Sign up for free</button></header>';
  return `<nav><div data-testid="accounts-profile-button">someone@example.com</div>${recent.map(sidebarLink).join('')}</nav>`;
}

const DIALOG_ID = 'modal-conversation-history-rate-limit';

export function showThrottle(throttled: boolean): void {
  document.getElementById(DIALOG_ID)?.remove();
  if (!throttled) return;
  document.body.insertAdjacentHTML(
    'beforeend',
    `<div id="${DIALOG_ID}" class="backdrop"><div role="dialog"><h2>Too many requests</h2>
     <p>You’re making requests too quickly. Please wait a few minutes before trying again.</p><button type="button">Got it</button></div></div>`,
  );
}

/** The clipboard is looked up at the click, as the real page does. */
export function copyAnswer(turn: Turn, mode: Conditions['copy']): void {
  const { text } = replyOf(turn);
  if (mode === 'write')
    void navigator.clipboard.write([new ClipboardItem({ 'text/plain': new Blob([text], { type: 'text/plain' }) })]);
  else if (mode !== 'broken')
    void navigator.clipboard.writeText(mode === 'lossy' ? text.replaceAll(/\\([()[\]])/g, '$1') : text);
}
