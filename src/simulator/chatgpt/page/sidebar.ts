import type { PageData } from '../page-data.ts';
import { escape } from '../../page/html.ts';

export function sidebarLink({ id, title }: PageData['recent'][number]): string {
  return `<a class="__menu-item" href="/c/${id}" aria-label="${escape(title)}">${escape(title)}</a>`;
}

export function sidebar({ conditions, recent }: PageData): string {
  if (conditions.access === 'guest')
    return '<header><button data-testid="login-button">Log in</button><button>Sign up for free</button></header>';
  return `<nav><div data-testid="accounts-profile-button">someone@example.com</div>${recent.map(sidebarLink).join('')}</nav>`;
}
