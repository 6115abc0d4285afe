import { useEffect, useRef, useState, type ReactNode } from 'react';
import { withToken } from '../engine/api.ts';
import type { Formula } from './syntax.ts';

type Drawer = typeof import('./main.ts');

let drawer: Promise<Drawer> | undefined;

/** Loads KaTeX for the first formula. It and its fonts are larger than the rest of the dashboard. */
async function loadDrawer(): Promise<Drawer> {
  const styles = Object.assign(document.createElement('link'), { rel: 'stylesheet', href: withToken('/maths.css') });
  await new Promise((onload, onerror) => document.head.append(Object.assign(styles, { onload, onerror })));
  return (await import(withToken('/maths.js'))) as Drawer;
}

/** A formula. Its source is shown until it has been drawn, and if it cannot be. */
export function DrawnFormula({ written, tex, isDisplayed }: Formula): ReactNode {
  const canvas = useRef<HTMLSpanElement>(null);
  const [drawn, setDrawn] = useState<string>();
  useEffect(() => {
    (drawer ??= loadDrawer())
      .then(({ draw }) => draw(tex, canvas.current!, isDisplayed))
      .then(() => setDrawn(written))
      .catch(() => setDrawn(undefined));
  }, [written, tex, isDisplayed]);
  return (
    <span className={isDisplayed ? 'formula displayed' : 'formula'}>
      <span ref={canvas} title={written} hidden={drawn !== written} />
      {drawn !== written && <code>{written}</code>}
    </span>
  );
}
