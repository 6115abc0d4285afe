import type { Control } from '../../../../contract/page/controls.ts';
import { pageRoot } from '../../dom/flat-tree.ts';
import { truncate } from '../../dom/text.ts';
import { isInViewport } from '../../dom/visibility.ts';
import { statesOf } from '../aria.ts';
import { treeOf, type Item } from '../read/tree.ts';
import { refOf } from '../refs.ts';
import { redactor } from '../secrets.ts';
import { nearbyTextIn } from './nearby-text.ts';

const NAME_CHARS = 160;
const HINT_CHARS = 200;
const HINT_ATTRIBUTES = ['placeholder', 'title', 'name', 'id', 'data-testid', 'autocomplete', 'rel'];
const ICON_ATTRIBUTES = ['class', 'data-icon', 'data-testid', 'href', 'xlink:href', 'src'];

const valuesOf = (element: Element, names: string[]): string[] =>
  names.flatMap((name) => element.getAttribute(name)?.split('/').at(-1) ?? []);

/** What the markup says of a control. Where its name has no word, the classes and files of its icon count too. */
function hintsOf({ element, name }: Item): string {
  const icons = /\p{L}/u.test(name) ? [] : [element, ...[...element.querySelectorAll('*')].slice(0, 3)];
  const hints = [...valuesOf(element, HINT_ATTRIBUTES), ...icons.flatMap((icon) => valuesOf(icon, ICON_ATTRIBUTES))];
  if (element.querySelector('img')) hints.unshift('image');
  return hints.join(' ').slice(0, HINT_CHARS).toWellFormed();
}

/** The page's controls in document order, whether or not they are in view. */
export function listControls(tree: Item[] = treeOf(pageRoot())): Control[] {
  const redact = redactor();
  const items: Item[] = [];
  const landmarksOf: string[][] = [];
  function collect(siblings: Item[], landmarks: string[]): void {
    for (const item of siblings) {
      const { kind, role, name, children } = item;
      if (kind !== 'landmark' && kind !== 'structure') landmarksOf[items.push(item) - 1] = landmarks;
      const isPlace = kind === 'landmark' || (role === 'group' && name !== '');
      collect(children, isPlace ? [...landmarks, redact(`${role} ${truncate(name)}`.trimEnd())] : landmarks);
    }
  }
  collect(tree, []);

  const textAround = nearbyTextIn(items);
  const controls: Control[] = [];
  let heading = '';
  for (const [index, item] of items.entries()) {
    const { kind, element, role, name } = item;
    if (kind === 'heading') heading = truncate(redact(name), NAME_CHARS);
    if (kind !== 'control') continue;
    controls.push({
      ref: refOf(element, role, name),
      role,
      name: truncate(redact(name), NAME_CHARS),
      type: element instanceof HTMLInputElement ? element.type : element.localName,
      states: statesOf(element, role),
      isInView: isInViewport(element.getBoundingClientRect()),
      text: redact(textAround(index)),
      heading,
      landmarks: landmarksOf[index]!,
      hints: hintsOf(item),
      href: element instanceof HTMLAnchorElement && element.href ? redact.url(element.href) : undefined,
    });
  }
  return controls;
}
