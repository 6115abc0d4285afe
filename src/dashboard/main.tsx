import { createRoot } from 'react-dom/client';
import { App } from './shell/app.tsx';
import { keepFocus } from './shell/focus.ts';
import { keepScrollPositions } from './shell/scroll.ts';
import { applyTheme } from './shell/theme.ts';
import { Empty } from './ui/placeholders.tsx';
import './styles/index.css';

// A page that was left open can outlive the engine that it was written for.
const root = createRoot(document.getElementById('root')!, {
  onUncaughtError(error) {
    reportError(error);
    root.render(<Empty title="This page could not be drawn.">Reload it. The rounds go on regardless.</Empty>);
  },
});

applyTheme();
keepFocus();
keepScrollPositions();
root.render(<App />);
