// Chrome opens a tab in the background only during an input event that has Ctrl held (Cmd on a Mac). A page treats such
// a click differently, though, and the browser ignores the link's target and opener. So the event has the modifier, the
// page is shown none, and the link is followed as after a plain click.

import { afterListeners } from '../dom/after-listeners.ts';
import { ancestors, focusedElement } from '../dom/flat-tree.ts';

/** The timeout that gives the page back to the user if the engine dies before it clicks. */
const HIDDEN_MS = 5000;
/** Elements that take a click themselves, so that a link around them is not followed. */
const OWN_CLICK = 'input,label,select,summary,textarea';
const LINK_ATTRIBUTES = ['href', 'target', 'rel', 'referrerpolicy', 'ping', 'download'];

export const isMac = (): boolean => navigator.platform.startsWith('Mac');
/** The modifier's name in an event, its property there, and its bit in the DevTools protocol. */
const modifier = () =>
  isMac() ? { name: 'Meta', property: 'metaKey', bit: 4 } : { name: 'Control', property: 'ctrlKey', bit: 2 };

const isSubmitButton = (element: Element): element is HTMLButtonElement & { form: HTMLFormElement } =>
  element.matches('button,input') &&
  /^(submit|image)$/.test((element as HTMLButtonElement).type) &&
  !!(element as HTMLButtonElement).form;

const navigates = (element: Element): boolean => element.matches(':any-link') || isSubmitButton(element);

/** Whether a link, a submit button or a form loads its page in another tab or frame. */
function targetsElsewhere(element: Element): boolean {
  const own = isSubmitButton(element)
    ? (element.getAttribute('formtarget') ?? element.form.getAttribute('target'))
    : element.getAttribute('target');
  const target = own || document.querySelector('base[target]')?.getAttribute('target');
  return !!target && !/^_(self|parent|top)$/i.test(target);
}

/** Whether a click on `hit` may open a tab. The browser is left to follow an ordinary link by itself. */
export function mayOpenTab(hit: Element): boolean {
  const path = ancestors(hit);
  const index = path.findIndex(navigates);
  const source = path[index];
  if (!source) {
    const control = hit.closest('label')?.control;
    // An empty element may have a closed shadow root, and so a link that cannot be seen from here.
    const isOpaque = hit.localName.includes('-') ? !hit.shadowRoot : hit.matches('div:empty,span:empty');
    if (isOpaque && !hit.closest('button')) return false;
    return !hit.matches('iframe,frame,embed,object,img[usemap]') && !(control && isSubmitButton(control));
  }
  if (path.slice(0, index).some((inner) => inner.matches(OWN_CLICK))) return false;
  if (source.isContentEditable || source.matches('[download],:not([href],button,input)')) return false;
  const isScripted = !!source.onclick || /^(#$|javascript:)/i.test(source.getAttribute('href') ?? '');
  return targetsElsewhere(source) || (isScripted && !source.matches('[type=image]'));
}

/** Does what a plain click on a link or a submit button does. The link's copy has none of the page's listeners. */
function follow(element: Element): void {
  if (element.matches(':disabled')) return;
  if (isSubmitButton(element)) return HTMLFormElement.prototype.requestSubmit.call(element.form, element);
  const copy = document.createElementNS('http://www.w3.org/1999/xhtml', 'a');
  for (const name of LINK_ATTRIBUTES)
    if (element.hasAttribute(name)) copy.setAttribute(name, element.getAttribute(name)!);
  copy.click();
}

function override(prototype: object, name: string, change: PropertyDescriptor, signal: AbortSignal): void {
  const original = Object.getOwnPropertyDescriptor(prototype, name)!;
  Object.defineProperty(prototype, name, change);
  signal.addEventListener('abort', () => Object.defineProperty(prototype, name, original));
}

let hiding: AbortController | undefined;

export const showModifier = (): void => hiding?.abort();

/**
 * Hides the modifier from the page for one click or key. Returns the `modifiers` that the input event must have.
 * `bareForm` has no button, so Enter submits it without a click.
 */
export function hideModifier(bareForm?: HTMLFormElement): number {
  showModifier();
  const own = (hiding = new AbortController());
  const { signal } = own;
  const { name, property, bit } = modifier();
  const prototypes = [MouseEvent.prototype, KeyboardEvent.prototype];
  if (!prototypes.every((prototype) => Object.getOwnPropertyDescriptor(prototype, property)?.configurable)) return 0;
  for (const prototype of prototypes) {
    // oxlint-disable-next-line typescript/unbound-method -- it is called on the event
    const isHeld = prototype.getModifierState;
    function value(this: Event, asked: string): boolean {
      return !(this.isTrusted && (asked === name || asked === 'Accel')) && isHeld.call(this, asked);
    }
    function get(this: Event): boolean {
      return value.call(this, name);
    }
    override(prototype, 'getModifierState', { value }, signal);
    override(prototype, property, { get }, signal);
  }

  let hasClicked = false;
  const onClick = (event: Event): void => {
    if (!event.isTrusted || hasClicked) return;
    hasClicked = true;
    const path = event.composedPath().filter((node) => node instanceof Element);
    afterListeners(event, () => {
      // A listener may have changed what the element does.
      const source = path.find(navigates);
      if (!source) return;
      event.preventDefault();
      follow(source);
    });
  };
  const onSubmit = (event: SubmitEvent): void => {
    if (event.target !== bareForm) return;
    afterListeners(event, () => {
      event.preventDefault();
      HTMLFormElement.prototype.submit.call(event.target);
    });
  };
  addEventListener('click', onClick, { capture: true, signal });
  addEventListener('submit', onSubmit, { capture: true, signal });
  // The click comes in the same task as the release.
  for (const type of ['pointerup', 'keyup'])
    addEventListener(type, ({ isTrusted }) => isTrusted && setTimeout(() => own.abort()), { capture: true, signal });
  setTimeout(() => own.abort(), HIDDEN_MS);
  return bit;
}

/** Prepares for Enter on the focused element. Returns the `modifiers` that keep a tab that it opens in the background. */
export function armEnter(): number {
  const focused = focusedElement();
  if (focused?.matches(':any-link,button,input:is([type=button],[type=submit],[type=image])'))
    return mayOpenTab(focused) ? hideModifier() : 0;
  const form = focused instanceof HTMLInputElement && focused.form;
  if (!form) return 0;
  const button = form.querySelector(':is(button,input):default:not([type=checkbox],[type=radio])');
  return targetsElsewhere(button ?? form) ? hideModifier(button ? undefined : form) : 0;
}
