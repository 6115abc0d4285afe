const inputRoles: Record<string, string> = { checkbox: 'checkbox', radio: 'radio', submit: 'button', button: 'button' };
const tagRoles: Record<string, string> = { a: 'link', button: 'button', select: 'combobox', textarea: 'textbox' };

export function roleOf(element: Element): string {
  const implied = element instanceof HTMLInputElement ? (inputRoles[element.type] ?? 'textbox') : undefined;
  return element.getAttribute('role') ?? implied ?? tagRoles[element.localName] ?? '';
}

export function nameOf(element: Element): string {
  const { labels } = element as HTMLInputElement;
  const isField = element.matches('input,textarea,select,[contenteditable]');
  const own = isField ? (labels?.[0]?.textContent ?? element.getAttribute('placeholder')) : element.textContent;
  return (element.getAttribute('aria-label') ?? own ?? '').replaceAll(/\s+/g, ' ').trim().slice(0, 100);
}

export const isVisible = (element: Element): boolean => element.checkVisibility({ visibilityProperty: true });

export const isInteractive = (element: Element): boolean =>
  element.matches('a[href],button,input,select,textarea,summary,[contenteditable],[tabindex],[onclick]');
