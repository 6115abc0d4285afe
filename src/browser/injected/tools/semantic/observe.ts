import type { Observation, SeenControl } from '../../../../contract/page/observation.ts';
import { isWithin, pageRoot } from '../../dom/flat-tree.ts';
import { truncate } from '../../dom/text.ts';
import { isInViewport } from '../../dom/visibility.ts';
import { FIELDS, statesOf } from '../aria.ts';
import { captionOf, openDialogs } from '../read/state.ts';
import { flatten, treeOf, type Item } from '../read/tree.ts';
import { lastRefOf } from '../refs.ts';
import { scrollerFor } from '../scroll.ts';
import { redactor } from '../secrets.ts';
import { chunksOf } from './chunks.ts';
import { listControls } from './controls.ts';
import { takesValue, valuesOf, valuesToHide } from './field-values.ts';
import { drawIcons } from './icons.ts';

/** The markup with which frameworks make a link send a request, ask first, or save a file. */
const SIDE_EFFECT = `[download], [data-confirm], [data-turbo-confirm], [data-remote], [onclick*=confirm], [onclick*=submit],
  [data-method]:not([data-method=get i]), [data-turbo-method]:not([data-turbo-method=get i]),
  [hx-post], [hx-put], [hx-patch], [hx-delete], [hx-confirm]`;

interface ObserveOptions {
  extent: 'controls' | 'page' | 'view';
  refs: string[];
  role?: string | undefined;
  icons: boolean;
}

/** An observation that has yet to have these values hidden in it. */
interface RawObservation extends Omit<Observation, 'query' | 'tab_id' | 'isMainFrame'> {
  valuesByRef: Record<string, string[]>;
  valuesToHide: string[];
}

/** The page's outline. What an editor holds, even a heading or a link, is its value, and so is left out. */
function outline(extraRole: string | undefined): Item[] {
  const tree = treeOf(pageRoot());
  for (const item of flatten(tree)) {
    if (item.role === extraRole && item.kind !== 'text') item.kind = 'control';
    if (FIELDS.has(item.role) && item.element.matches(':read-write, [role=textbox]')) item.children = [];
  }
  return tree;
}

/** The controls and text of the page or of its viewport. While a modal dialog is open, only that is in view. */
export async function observe({ extent, refs, role, icons }: ObserveOptions): Promise<RawObservation> {
  const redact = redactor();
  const tree = outline(role);
  const items = flatten(tree);
  const dialogs = openDialogs(items);
  const modal = dialogs.findLast(({ element }) => element.matches(':modal, [aria-modal=true]'))?.element;
  const isReachable = ({ element }: Item): boolean => !modal || isWithin(element, modal);
  const heading = items.find((item) => item.kind === 'heading' && statesOf(item.element, item.role)[0] === 'level=1');
  const scroller = extent === 'controls' ? document.documentElement : scrollerFor(null, false);
  const observation: RawObservation = {
    url: redact.url(location.href),
    origin: location.origin,
    title: truncate(redact(document.title), 300),
    heading: truncate(redact(heading?.name ?? ''), 300),
    readyState: document.readyState,
    modals: dialogs.slice(-4).map((dialog) => captionOf(dialog, redact)),
    controls: listControls(tree),
    chunks: [],
    scroll: {
      y: Math.round(scroller.scrollTop),
      maxY: scroller.scrollHeight - scroller.clientHeight,
      viewHeight: scroller.clientHeight,
    },
    valuesByRef: {},
    valuesToHide: extent === 'view' ? valuesToHide() : [],
  };
  if (extent === 'controls') return observation;

  const itemsByRef = new Map(
    items.filter(({ kind }) => kind === 'control').map((one) => [lastRefOf(one.element), one]),
  );
  const isWanted = (item: Item): boolean =>
    isReachable(item) && (extent === 'page' || !!modal || isInViewport(item.element.getBoundingClientRect()));
  observation.chunks = chunksOf(tree, isWanted, redact);
  observation.controls = observation.controls.flatMap((control): SeenControl[] => {
    const item = itemsByRef.get(control.ref)!;
    if (!isWanted(item) && !(refs.includes(control.ref) && isReachable(item))) return [];
    if (!takesValue(item.element)) return [{ ...control, hasSideEffect: item.element.matches(SIDE_EFFECT) }];
    const values = (observation.valuesByRef[control.ref] = valuesOf(item.element));
    return [{ ...control, isField: true, isFilled: values.length > 0 && values.every(Boolean) }];
  });
  if (icons) observation.icons = await drawIcons(observation.controls, (ref) => itemsByRef.get(ref)!.element);
  return observation;
}
