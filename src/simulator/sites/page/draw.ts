import { translated } from '../../page/html.ts';

export const slotNamed = (name: string): HTMLElement => document.querySelector(`[data-sim="${name}"]`)!;

const drawn = new WeakMap<Element, string>();

/** Draws markup into a slot, unless it is there already. All of a site's markup reaches the page through here. */
export function draw(slot: Element, html: string): void {
  if (drawn.get(slot) === html) return;
  drawn.set(slot, html);
  slot.innerHTML = html.replaceAll(/(?<=aria-label=")[^"]*/g, translated);
}

/** The control that was pressed, with its action and value. */
export function actionAt(target: EventTarget | null): [element: Element, name: string, value: string] | [] {
  const element = (target as Element).closest('[data-sim]');
  const [name = '', ...value] = element?.getAttribute('data-sim')?.split(':') ?? [];
  return element ? [element, name, value.join(':')] : [];
}
