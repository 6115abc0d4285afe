import { linesOf } from './dom.ts';

/** Editors give some spaces back as U+00A0. */
const plain = (text: string): string => text.replaceAll('\u00A0', ' ');

/** A chosen tool is a chip in the editor, and no part of the text. Nor is the space that sets it off. */
export function draftOf(composer: HTMLElement, chip: string): string {
  return composer.querySelector(chip) ? linesOf(composer, 'p', chip).trim() : linesOf(composer, 'p');
}

export function holdsExactly(composer: HTMLElement, text: string, chip: string): boolean {
  return plain(draftOf(composer, chip)) === plain(composer.querySelector(chip) ? text.trim() : text);
}

export function clear(composer: HTMLElement): void {
  composer.focus();
  getSelection()?.selectAllChildren(composer);
  document.execCommand('delete');
}

/** Typing is quadratic and plain text loses blank lines; an open-ended HTML slice goes in exactly, and at once. */
export function paste(composer: HTMLElement, text: string): void {
  const paragraphs = text.split('\n').map((line) => Object.assign(document.createElement('p'), { textContent: line }));
  paragraphs[0]?.setAttribute('data-pm-slice', '1 1 []');
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  clipboardData.setData(
    'text/html',
    paragraphs
      .map(({ outerHTML }) => outerHTML)
      .join('')
      .replaceAll('&nbsp;', '\u00A0'),
  );
  if (document.activeElement !== composer) composer.focus();
  composer.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
}
