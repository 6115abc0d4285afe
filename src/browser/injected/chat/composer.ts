import { SENTINEL_REQUEST } from '../../../../machines/round/sentinel.ts';
import { focusedElement } from '../dom/flat-tree.ts';
import { textWithBreaks } from '../dom/text.ts';
import type { Layout } from './types.ts';

const MAX_TYPED_LINES = 20;
const LINE = 'p, div:not(p *, :has(p, div))';

/** Editors return some spaces as U+00A0. */
const withPlainSpaces = (text: string): string => text.replaceAll('\u00A0', ' ');

type Field = HTMLTextAreaElement | HTMLInputElement;

const isField = (composer: HTMLElement): composer is Field =>
  composer instanceof HTMLTextAreaElement || composer instanceof HTMLInputElement;

/** Adapts a prompt to the composer. In a one-line field, the sentinel request goes on the prompt's own line. */
export const fitToComposer = (composer: HTMLElement | undefined, text: string): string =>
  composer instanceof HTMLInputElement ? text.replace(`\n\n${SENTINEL_REQUEST}`, ` ${SENTINEL_REQUEST}`) : text;

/** Everything in the composer, including tool chips, without reliable line breaks. */
export const composerContent = (composer: HTMLElement | undefined): string =>
  composer && isField(composer) ? composer.value : (composer?.textContent ?? '');

/** The composer's draft, without the chip of a selected tool or the space around that chip. */
export function draftOf(composer: HTMLElement, chip: string): string {
  if (isField(composer)) return composer.value;
  return composer.querySelector(chip) ? textWithBreaks(composer, LINE, chip).trim() : textWithBreaks(composer, LINE);
}

export function holdsExactly(composer: HTMLElement, text: string, chip: string): boolean {
  return (
    withPlainSpaces(draftOf(composer, chip)) === withPlainSpaces(composer.querySelector(chip) ? text.trim() : text)
  );
}

/** Replaces a field's text from `from` on. The page's framework notices only if an event is dispatched. */
function replaceFrom(field: Field, text: string, from: number): void {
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
  unfold();
  composer.focus();
  if (isField(composer)) return replaceFrom(composer, '', 0);
  getSelection()?.selectAllChildren(composer);
  // Some editors revert changes that they did not make. They act on this event, which `execCommand` does not fire.
  const intent = new InputEvent('beforeinput', { bubbles: true, cancelable: true, inputType: 'deleteContentBackward' });
  if (composer.dispatchEvent(intent)) document.execCommand('delete');
}

/** Dispatches a paste. Returns false if the page did not handle it. */
export function paste(composer: HTMLElement, clipboardData: DataTransfer): boolean {
  return !composer.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
}

/** Data to paste. ProseMirror reformats plain text and drops its blank lines, but keeps an open HTML slice exactly. */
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

const insertText = (text: string): unknown => text && document.execCommand('insertText', false, text);

/** Types where pasting fails. Each typed line break redoes the layout, so many lines are appended as paragraphs. */
function typeLines(composer: HTMLElement, text: string): void {
  composer.focus();
  const [first, ...lines] = text.split('\n');
  if (lines.length < MAX_TYPED_LINES || !composer.lastElementChild?.matches('p')) return void insertText(text);
  insertText(first!);
  const last = lines.pop()!;
  for (const line of [...lines, ''])
    composer.appendChild(document.createElement('p')).append(line || document.createElement('br'));
  getSelection()?.collapse(composer.lastChild, 0);
  insertText(last);
}

let folding: CSSStyleSheet | undefined;

/** Hides all of the focused editor's lines but the last. Otherwise each paste has every earlier line laid out again. */
function fold(): void {
  if (folding) return;
  folding = new CSSStyleSheet();
  folding.replaceSync('[contenteditable]:focus > p:not(:last-child) { display: none }');
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, folding];
}

function unfold(): void {
  if (folding) document.adoptedStyleSheets = document.adoptedStyleSheets.filter((sheet) => sheet !== folding);
  folding = undefined;
}

/** Appends text to the composer. The end is typed unfolded, since a page may take its text from what is shown. */
export async function type(composer: HTMLElement, text: string, layout: Layout, isEnd: boolean): Promise<void> {
  if (focusedElement() !== composer) composer.focus();
  if (isField(composer)) return replaceFrom(composer, text, composer.value.length);
  if (!isEnd) fold();
  for (const { 0: piece, index } of text.matchAll(new RegExp(`[^]{1,${layout.pasteChars}}`, 'gu'))) {
    if (isEnd && index + piece.length === text.length) unfold();
    if (layout.paste === 'none' || !paste(composer, clipboardWith(piece, layout.paste))) typeLines(composer, piece);
    // An editor applies a change in a microtask.
    await Promise.resolve();
  }
}
