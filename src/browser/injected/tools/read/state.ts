import type { PageState } from '../../../../contract/page/read-views.ts';
import { focusedElement, pageRoot } from '../../dom/flat-tree.ts';
import { truncate } from '../../dom/text.ts';
import { isInViewport } from '../../dom/visibility.ts';
import { DIALOGS } from '../aria.ts';
import { describe } from '../find.ts';
import { scrollerFor } from '../scroll.ts';
import { redactor, type Redactor } from '../secrets.ts';
import { refOfItem } from './lines.ts';
import { busyElements } from './readiness.ts';
import { flatten, treeOf, type Item } from './tree.ts';

export function scrollOfPage(): PageState['scroll'] {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientHeight } = scrollerFor(null, false);
  const range = scrollHeight - clientHeight;
  const percent = range > 0 ? Math.round((100 * Math.abs(scrollTop)) / range) : 0;
  return { x: Math.round(scrollLeft), y: Math.round(scrollTop), width: scrollWidth, height: scrollHeight, percent };
}

export const openDialogs = (items: Item[]): Item[] =>
  items.filter(
    ({ role, element, children }) =>
      DIALOGS.has(role) && children.length > 0 && isInViewport(element.getBoundingClientRect()),
  );

/** A dialog's name, or else its first heading or text. */
export function captionOf({ name, children }: Item, redact: Redactor): string {
  const inside = flatten(children);
  const first = inside.find(({ kind }) => kind === 'heading') ?? inside.find(({ kind }) => kind === 'text');
  return truncate(redact(name || (first?.name ?? '')), 80);
}

export function pageState(reveal: boolean): PageState {
  const redact = redactor(reveal);
  const active = focusedElement();
  return {
    url: redact.url(location.href),
    title: redact(document.title),
    ready_state: document.readyState,
    loading: document.readyState !== 'complete' || busyElements().length > 0,
    modals: openDialogs(flatten(treeOf(pageRoot()))).map((item) => ({
      ref: refOfItem(item),
      title: captionOf(item, redact),
    })),
    focused: active && describe(active),
    viewport: { width: innerWidth, height: innerHeight },
    scroll: scrollOfPage(),
  };
}
