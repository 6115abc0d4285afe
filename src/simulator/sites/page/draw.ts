import { translated } from '../../page/html.ts';

export const part = (name: string): HTMLElement => document.querySelector(`[data-sim="${name}"]`)!;

const drawn = new WeakMap<Element, string>();

/** All of a site's markup reaches the page through here. What has not changed is left as it is. */
export function draw(slot: Element, html: string): void {
  if (drawn.get(slot) === html) return;
  drawn.set(slot, html);
  slot.innerHTML = html.replaceAll(/(?<=aria-label=")[^"]*/g, translated);
}

/** What a pressed element is for, and with which value. */
export function actionAt(target: EventTarget | null): [element: Element, name: string, value: string] | [] {
  const element = (target as Element).closest('[data-sim]');
  const [name = '', ...value] = element?.getAttribute('data-sim')?.split(':') ?? [];
  return element ? [element, name, value.join(':')] : [];
}
