import { all, closest, parent } from '../tree.ts';

/** What can be told of an element without knowing the site's classes, ids or data attributes. */

const BUTTON = 'button, [role="button"], input[type="submit"]';

/** Around the conversation, and no part of it. */
export const SURROUNDINGS =
  'nav, aside, dialog, search, [role="navigation"], [role="complementary"], [role="dialog"], [role="search"], [role="tooltip"]';

const anyOf = (...names: string[]): RegExp => new RegExp(`^(?:${names.join('|')})$`, 'iu');

/** Whole names only: "Send feedback", "Stop dictation" and "Copy link" are other things. */
export const named = {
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
  /** What stands for an action bar that is drawn only under the mouse. */
  actions: anyOf('(?:show )?(?:message|response) actions(?: for .*)?'),
  copy: anyOf(
    'copy(?: (?:response|answer|message|text))?|kopieren|copier|copiar|copia',
    'копировать|复制|複製|コピー(?:する)?|복사',
  ),
};

export function isUnseen(element: Element): boolean {
  if (element.ariaHidden === 'true') return true;
  const { display, visibility, position, clip, clipPath, width } = getComputedStyle(element);
  const isForScreenReaders = position === 'absolute' && (width === '1px' || clip !== 'auto' || clipPath !== 'none');
  return display === 'none' || visibility === 'hidden' || isForScreenReaders;
}

/** Some sites' controls are bare boxes around an icon. */
export function isControl(element: Element): boolean {
  // A page may wrap a whole message in a button, so that a click selects it.
  if (element.matches(BUTTON)) return !(element.querySelector('p') && element.textContent.includes('<<<'));
  return element.matches(':not(a):has(> svg:only-child)') && !element.textContent.trim();
}

/** The control itself or, if it only wraps another as a tooltip's trigger does, that other. */
export function pressable(control: HTMLElement): HTMLElement {
  const inner = sole([...control.querySelectorAll<HTMLElement>(BUTTON)]);
  return inner?.textContent.trim() === control.textContent.trim() ? inner : control;
}

export function controlsIn(root: ParentNode): HTMLElement[] {
  const isOutermost = (element: HTMLElement): boolean => {
    const outer = parent(element) && closest(parent(element)!, `${BUTTON}, a`);
    return !outer || (outer.matches(BUTTON) && !isControl(outer));
  };
  return all(`${BUTTON}, :has(> svg)`, root)
    .filter((element) => isControl(element) && isOutermost(element) && element.checkVisibility())
    .map(pressable);
}

/** Without the keyboard shortcut that may follow it. */
export function nameOf(control: HTMLElement): string {
  const icon = control.querySelector('svg, img');
  const iconName = icon && (icon.ariaLabel || icon.getAttribute('name') || icon.getAttribute('alt'));
  const name = control.ariaLabel || control.getAttribute('title') || control.textContent.trim() || iconName;
  return (name ?? '').replace(/\s*(?:\(|ctrl|cmd|⌘|↵|keyboard_)[^]*$/i, '').trim();
}

/** What an element's author called it, each name as lower-case words: its tag, id, classes and test id. */
export function marksOf(element: Element): string[] {
  const values = ['id', 'data-testid', 'data-slot', 'data-type', 'data-role'].map(
    (name) => element.getAttribute(name) ?? '',
  );
  // A utility class, such as `group/thinking` or `placeholder:italic`, says nothing of this element.
  return [element.localName, ...element.classList, ...values]
    .filter((name) => /^[\w-]+$/.test(name))
    .map((name) => name.replaceAll(/(?<=[a-z])(?=[A-Z])|_/g, '-').toLowerCase());
}

export const isDisabled = (control: Element): boolean =>
  !!closest(control, ':disabled, [aria-disabled="true"], .disabled');

/** The one that there is. Of several, none is sure. */
export const sole = <Item>(items: Item[]): Item | undefined => (items.length === 1 ? items[0] : undefined);
