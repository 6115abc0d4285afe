import { SENTINEL_REQUEST } from '../../../../machines/round/sentinel.ts';
import { focused } from '../tools/flat-tree.ts';
import { linesOf } from './dom.ts';
import type { Layout } from './types.ts';

const MAX_TYPED_LINES = 20;
const LINE = 'p, div:not(p *, :has(p, div))';

/** Editors give some spaces back as U+00A0. */
const plain = (text: string): string => text.replaceAll('\u00A0', ' ');

type Field = HTMLTextAreaElement | HTMLInputElement;

const isField = (composer: HTMLElement): composer is Field =>
  composer instanceof HTMLTextAreaElement || composer instanceof HTMLInputElement;

/** The text as this composer can hold it. A one-line field gets the request for the sentinel on the prompt's own line. */
export const fittedTo = (composer: HTMLElement | undefined, text: string): string =>
  composer instanceof HTMLInputElement ? text.replace(`\n\n${SENTINEL_REQUEST}`, ` ${SENTINEL_REQUEST}`) : text;

/** All that is in it, chips too, in no particular form. */
export const contentOf = (composer: HTMLElement | undefined): string =>
  composer && isField(composer) ? composer.value : (composer?.textContent ?? '');

/** A chosen tool is a chip in the editor, and no part of the text. Nor is the space that sets it off. */
export function draftOf(composer: HTMLElement, chip: string): string {
  if (isField(composer)) return composer.value;
  return composer.querySelector(chip) ? linesOf(composer, LINE, chip).trim() : linesOf(composer, LINE);
}

export function holdsExactly(composer: HTMLElement, text: string, chip: string): boolean {
  return plain(draftOf(composer, chip)) === plain(composer.querySelector(chip) ? text.trim() : text);
}

/** A page's framework hears of a field's value only by the event. */
function write(field: Field, text: string, from: number): void {
  field.setRangeText(text, from, field.value.length, 'end');
  field.dispatchEvent(
    new InputEvent('input', {
      bubbles: true,
      composed: true,
      inputType: text ? 'insertText' : 'deleteContentBackward',
    }),
  );
}

export function clear(composer: HTMLElement): void {
  composer.focus();
  if (isField(composer)) return write(composer, '', 0);
  getSelection()?.selectAllChildren(composer);
  // An editor that undoes whatever it did not do itself acts on this, which no command raises.
  const intent = new InputEvent('beforeinput', { bubbles: true, cancelable: true, inputType: 'deleteContentBackward' });
  if (composer.dispatchEvent(intent)) document.execCommand('delete');
}

/** False if the page took no notice. */
export function paste(composer: HTMLElement, clipboardData: DataTransfer): boolean {
  return !composer.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
}

/** To ProseMirror plain text loses blank lines and gains formatting; an open-ended slice goes in exactly. */
function clipboardWith(text: string, form: Layout['paste']): DataTransfer {
  const clipboard = new DataTransfer();
  clipboard.setData('text/plain', text);
  if (form !== 'html') return clipboard;
  const paragraphs = text.split('\n').map((line) => Object.assign(document.createElement('p'), { textContent: line }));
  paragraphs[0]?.setAttribute('data-pm-slice', '1 1 []');
  const html = paragraphs.map(({ outerHTML }) => outerHTML).join('');
  clipboard.setData('text/html', html.replaceAll('&nbsp;', '\u00A0'));
  return clipboard;
}

const key = (text: string): unknown => text && document.execCommand('insertText', false, text);

/** Each line break that is typed lays the whole text out again. An editor that takes no paste takes in new paragraphs. */
function keyIn(composer: HTMLElement, text: string): void {
  composer.focus();
  const [first, ...lines] = text.split('\n');
  if (lines.length < MAX_TYPED_LINES || !composer.lastElementChild?.matches('p')) return void key(text);
  key(first!);
  const last = lines.pop()!;
  for (const line of [...lines, ''])
    composer.appendChild(document.createElement('p')).append(line || document.createElement('br'));
  getSelection()?.collapse(composer.lastChild, 0);
  key(last);
}

/** Adds to the end. */
export async function type(composer: HTMLElement, text: string, layout: Layout): Promise<void> {
  if (focused() !== composer) composer.focus();
  if (isField(composer)) return write(composer, text, composer.value.length);
  for (const [piece] of text.matchAll(new RegExp(`[^]{1,${layout.pasteChars}}`, 'gu'))) {
    if (layout.paste === 'none' || !paste(composer, clipboardWith(piece, layout.paste))) keyIn(composer, piece);
    // An editor takes in a change in a microtask.
    await Promise.resolve();
  }
}
