import type { ReactNode } from 'react';
import { Compose } from '../actions/compose.tsx';
import { go, links } from '../route.ts';
import { Dialog, openDialog } from '../ui/dialog.tsx';
import { switchTheme } from './theme.ts';
import { may } from '../engine/api.ts';

function search(): void {
  const focus = (): void => document.querySelector<HTMLElement>('input[type=search]')?.focus();
  if (document.querySelector('input[type=search]')) return focus();
  addEventListener('hashchange', () => setTimeout(focus), { once: true });
  go(links.rounds());
}

function moveAmongRounds(by: 1 | -1): void {
  const rounds = [...document.querySelectorAll<HTMLElement>('main .round-link')];
  rounds[Math.max(0, rounds.indexOf(document.activeElement as HTMLElement) + by)]?.focus();
}

const shortcuts: Record<string, { does: string; run(): void }> = {
  o: { does: 'Go to the overview', run: () => go(links.overview) },
  r: { does: 'Go to the rounds', run: () => go(links.rounds()) },
  '/': { does: 'Search the rounds', run: search },
  j: { does: 'Next round on the page; Enter opens it', run: () => moveAmongRounds(1) },
  k: { does: 'Previous round on the page', run: () => moveAmongRounds(-1) },
  ...(may('rounds') && { n: { does: 'New round', run: () => openDialog(<Compose />) } }),
  t: { does: 'Light or dark', run: switchTheme },
  '?': { does: 'This list', run: () => openDialog(<ShortcutList />) },
};

export function listenForShortcuts(): () => void {
  function onKey(event: KeyboardEvent): void {
    const shortcut = shortcuts[event.key];
    const isTyping = (event.target as Element).closest('input, textarea, select');
    const isInDialog = document.querySelector('dialog[open]');
    if (!shortcut || isTyping || isInDialog || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    shortcut.run();
  }
  addEventListener('keydown', onKey);
  return () => removeEventListener('keydown', onKey);
}

export function ShortcutList(): ReactNode {
  return (
    <Dialog title="Keyboard">
      <ul className="rows preview">
        {Object.entries(shortcuts).map(([key, { does }]) => (
          <li key={key}>
            <kbd>{key}</kbd> {does}
          </li>
        ))}
      </ul>
    </Dialog>
  );
}
