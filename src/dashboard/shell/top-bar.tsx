import type { ReactNode } from 'react';
import { Compose } from '../actions/compose.tsx';
import { may, withToken } from '../engine/api.ts';
import { links, type Route } from '../route.ts';
import { Badge } from '../ui/badge.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { Icon, IconButton } from '../ui/icon.tsx';
import { ShortcutList } from './shortcuts.tsx';
import { switchTheme } from './theme.ts';

const connectionBadges = {
  connecting: <Badge tone="idle">Connecting</Badge>,
  live: <Badge tone="good">Live</Badge>,
  lost: <Badge tone="bad">Disconnected</Badge>,
};

interface TopBarProps {
  view: Route['view'];
  connection: keyof typeof connectionBadges;
  needingPerson: number;
}

export function TopBar({ view, connection, needingPerson }: TopBarProps): ReactNode {
  return (
    <header className="top-bar">
      <a className="brand" href={links.overview}>
        <Icon name="wave" /> surf
      </a>
      <nav aria-label="Views">
        <a href={links.overview} aria-current={view === 'overview' && 'page'}>
          Overview {needingPerson > 0 && <span className="pip warn">{needingPerson}</span>}
        </a>
        <a href={links.rounds()} aria-current={['rounds', 'round', 'panel'].includes(view) && 'page'}>
          Rounds
        </a>
        <a href={links.threads()} aria-current={view.startsWith('thread') && 'page'}>
          Threads
        </a>
        <a href={links.batches} aria-current={view.startsWith('batch') && 'page'}>
          Batches
        </a>
        <a href={links.runs()} aria-current={view.startsWith('run') && 'page'}>
          Runs
        </a>
        <a href={withToken('/queues')} target="_blank" rel="noreferrer">
          Queues <Icon name="outside" />
        </a>
      </nav>
      <div className="tools line">
        <output aria-label="Connection">{connectionBadges[connection]}</output>
        <IconButton icon="keyboard" label="Keyboard shortcuts" onClick={() => openDialog(<ShortcutList />)} />
        <IconButton icon="theme" label="Light or dark" onClick={switchTheme} />
        {may('rounds') ? (
          <button type="button" className="primary" onClick={() => openDialog(<Compose />)}>
            <Icon name="plus" /> New round
          </button>
        ) : (
          <Badge tone="idle">Read-only</Badge>
        )}
      </div>
    </header>
  );
}
