import type { PageState } from '../../../../contract/page/read-views.ts';
import { DIALOGS } from '../aria.ts';
import { describe } from '../find.ts';
import { shortened, focused, isInViewport, pageRoot } from '../flat-tree.ts';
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

/** Its name, or else its first heading or words. */
export function captionOf({ name, children }: Item, hide: Redactor): string {
  const inside = flatten(children);
  const first = inside.find(({ kind }) => kind === 'heading') ?? inside.find(({ kind }) => kind === 'text');
  return shortened(hide(name || (first?.name ?? '')), 80);
}

export function state(reveal: boolean): PageState {
  const hide = redactor(reveal);
  const active = focused();
  return {
    url: hide.url(location.href),
    title: hide(document.title),
    ready_state: document.readyState,
    loading: document.readyState !== 'complete' || busyElements().length > 0,
    modals: openDialogs(flatten(treeOf(pageRoot()))).map((item) => ({
      ref: refOfItem(item),
      title: captionOf(item, hide),
    })),
    focused: active && describe(active),
    viewport: { width: innerWidth, height: innerHeight },
    scroll: scrollOfPage(),
  };
}
