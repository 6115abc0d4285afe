import { parentOf } from '../../dom/flat-tree.ts';
import { all, closest } from '../query.ts';

/** Heuristics that classify an element without knowing the site's classes, ids or data attributes. */

const ANY_BUTTON = 'button, [role="button"], input[type="submit"]';

/** Regions around the conversation that are not part of it. */
export const PAGE_CHROME =
  'nav, aside, dialog, search, [role="navigation"], [role="complementary"], [role="dialog"], [role="search"], [role="tooltip"]';

const anyOf = (...names: string[]): RegExp => new RegExp(`^(?:${names.join('|')})$`, 'iu');

/** Control names. The whole name must match: "Send feedback", "Stop dictation" and "Copy link" are other things. */
export const NAMES = {
  send: anyOf(
    '(?:send|submit)(?: (?:message|prompt|question|query))?|run',
    '(?:nachricht )?senden|envoyer(?: le message)?|enviar(?: mensa(?:je|gem))?|invia(?: messaggio)?',
    'отправить(?: сообщение)?|[发發][送](?:消息|提示)?|傳送(?:訊息)?|提交|(?:メッセージを|プロンプトを)?送信(?:する)?|(?:메시지 )?보내기',
  ),
  stop: anyOf(
    'stop(?: (?:model )?(?:response|responding|answering|generating|generation|streaming))?',
    '(?:antwort )?stoppen|arrêter(?: la réponse)?|detener(?: respuesta)?|parar(?: resposta)?',
    'остановить(?: \\p{L}+)?|停止(?:生成|回答|回复|响应)?|(?:回答|応答|生成)を停止|(?:응답 )?중지',
  ),
  /** The button that replaces an action bar that is rendered only on hover. */
  actions: anyOf('(?:show )?(?:message|response) actions(?: for .*)?'),
  copy: anyOf(
    'copy(?: (?:response|answer|message|text))?|kopieren|copier|copiar|copia',
    'копировать|复制|複製|コピー(?:する)?|복사',
  ),
};

/** Whether an element is hidden from sight or from screen readers. Any clipping counts as hidden. */
export function isHiddenOrClipped(element: Element): boolean {
  if (element.ariaHidden === 'true') return true;
  const { display, visibility, position, clip, clipPath, width } = getComputedStyle(element);
  const isForScreenReaders = position === 'absolute' && (width === '1px' || clip !== 'auto' || clipPath !== 'none');
  return display === 'none' || visibility === 'hidden' || isForScreenReaders;
}

/** Whether an element is a button, or a plain box around an icon, which some sites use as a button. */
export function isControl(element: Element): boolean {
  // A page may wrap a whole message in a button, so that a click selects it.
  if (element.matches(ANY_BUTTON)) return !(element.querySelector('p') && element.textContent.includes('<<<'));
  return element.matches(':not(a):has(> svg:only-child)') && !element.textContent.trim();
}

/** The control or, if it only wraps another control (as a tooltip's trigger does), the inner one. */
export function innerControl(control: HTMLElement): HTMLElement {
  const inner = sole([...control.querySelectorAll<HTMLElement>(ANY_BUTTON)]);
  return inner?.textContent.trim() === control.textContent.trim() ? inner : control;
}

export function controlsIn(root: ParentNode): HTMLElement[] {
  const isOutermost = (element: HTMLElement): boolean => {
    const outer = parentOf(element) && closest(parentOf(element)!, `${ANY_BUTTON}, a`);
    return !outer || (outer.matches(ANY_BUTTON) && !isControl(outer));
  };
  return all(`${ANY_BUTTON}, :has(> svg)`, root)
    .filter((element) => isControl(element) && isOutermost(element) && element.checkVisibility())
    .map(innerControl);
}

/** A control's name, without the keyboard shortcut that may follow it. */
export function controlName(control: HTMLElement): string {
  const icon = control.querySelector('svg, img');
  const iconName = icon && (icon.ariaLabel || icon.getAttribute('name') || icon.getAttribute('alt'));
  const name = control.ariaLabel || control.getAttribute('title') || control.textContent.trim() || iconName;
  return (name ?? '').replace(/\s*(?:\(|ctrl|cmd|⌘|↵|keyboard_)[^]*$/i, '').trim();
}

/** An element's tag, id, classes and test id, each as lower-case words. */
export function markupWords(element: Element): string[] {
  const values = ['id', 'data-testid', 'data-slot', 'data-type', 'data-role'].map(
    (name) => element.getAttribute(name) ?? '',
  );
  // A utility class, such as `group/thinking` or `placeholder:italic`, says nothing about this element.
  return [element.localName, ...element.classList, ...values]
    .filter((name) => /^[\w-]+$/.test(name))
    .map((name) => name.replaceAll(/(?<=[a-z])(?=[A-Z])|_/g, '-').toLowerCase());
}

export const isDisabled = (control: Element): boolean =>
  !!closest(control, ':disabled, [aria-disabled="true"], .disabled');

/** The only item. Undefined if there are none or several. */
export const sole = <Item>(items: Item[]): Item | undefined => (items.length === 1 ? items[0] : undefined);
