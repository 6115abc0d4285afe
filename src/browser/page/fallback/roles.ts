/** What can be told of an element without its class, id or data attributes. */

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
  if (element.matches(BUTTON)) return true;
  return element.matches(':not(a):has(> svg:only-child)') && !element.textContent.trim();
}

export function controlsIn(root: ParentNode): HTMLElement[] {
  return [...root.querySelectorAll<HTMLElement>(`${BUTTON}, :has(> svg)`)].filter(
    (element) => isControl(element) && !element.parentElement!.closest(`${BUTTON}, a`) && element.checkVisibility(),
  );
}

/** Without the keyboard shortcut that may follow it. */
export function nameOf(control: HTMLElement): string {
  const icon = control.querySelector('svg');
  const name =
    control.ariaLabel || control.title || control.textContent.trim() || icon?.ariaLabel || icon?.getAttribute('name');
  return (name ?? '').replace(/\s*(?:\(|ctrl|cmd|⌘|↵|keyboard_)[^]*$/i, '').trim();
}

export const isDisabled = (control: Element): boolean =>
  !!control.closest(':disabled, [aria-disabled="true"], .disabled');

/** The one that there is. Of several, none is sure. */
export const sole = <Item>(items: Item[]): Item | undefined => (items.length === 1 ? items[0] : undefined);
