import type { FileCard, NamedFile } from './types.ts';

const ELLIPSIS = /…|\.{3}/;
const EXTENSION = /\.[a-z][a-z\d]{0,9}$|\.7z$/;
/** What a site adds to a name that it has seen before: "notes (2).md", "notes-2.md". */
const NUMBER = /\s?\(\d[\d-]*\)(?=\.|$)|[ _-]\d{1,3}(?=\.|$)/g;
/** What stands around a name in a control's label, or on one line with it. */
const ACTION = /^(remove|delete|open|view|preview|download|attached|uploaded)( (file|attachment|image))?( \d+:|:)? /;
const DETAILS = /[\s,·•(-]+\d[\d.,]*\s?([kmg]i?b|b|bytes|lines|tokens)\)?$/;
/** What a card may say of any image. */
const NO_NAME =
  /^((uploaded |pasted )?(image|photo)|png|jpe?g|gif|webp|edit|remove|\P{L}*([kmg]i?b|b|bytes|tokens)?)$/u;
/** How much of a name must show, with an ellipsis and without one. */
const LEAST_CHARS = { marked: 3, unmarked: 16 };

const folded = (text: string): string => text.normalize('NFC').toLowerCase().replaceAll(/\s+/g, ' ').trim();
/** A site may change spaces and punctuation. */
const squeezed = (text: string): string => text.replaceAll(/[\s\p{P}]/gu, '');
const stemOf = (name: string): string => name.replace(/(?<=.)\.[^.]+$/, '');

/** The label, and what is left of it without each of its numbers. */
const unnumbered = (label: string): string[] => [
  label,
  ...[...label.matchAll(NUMBER)].map(
    ({ 0: number, index }) => label.slice(0, index) + label.slice(index + number.length),
  ),
];

function isShortened(label: string, name: string): boolean {
  const [head, tail] = label.split(ELLIPSIS) as [string, string?];
  if (tail === undefined) {
    const cut = EXTENSION.exec(label)?.[0] === EXTENSION.exec(name)?.[0] ? label.replace(EXTENSION, '') : label;
    return cut.length >= LEAST_CHARS.unmarked && name.startsWith(cut);
  }
  // The cut may fall within a number.
  const [start, end] = [squeezed(head.replace(/\s?\(\d*$/, '')), squeezed(tail)];
  return (
    start.length + squeezed(tail.replace(EXTENSION, '')).length >= LEAST_CHARS.marked &&
    [name, stemOf(name)].map(squeezed).some((whole) => whole.startsWith(start) && whole.endsWith(end))
  );
}

function isNameOf(label: string, { name: given, isImage }: NamedFile): boolean {
  const name = folded(given);
  const forms = [name, stemOf(name), name.replace(/\.tar\.\w+$/, '')];
  const isWhole = (text: string): boolean =>
    forms.some((form) => text === form || (!!squeezed(text) && squeezed(text) === squeezed(form)));
  return [label, label.replace(ACTION, ''), label.replace(DETAILS, '')].flatMap(unnumbered).some(
    (text) =>
      isWhole(text) ||
      isShortened(text, name) ||
      // A site may convert an image.
      (isImage && isWhole(text.replace(/\.(png|jpe?g|webp)$/, ''))),
  );
}

const wholeNamesOn = ({ texts, labels }: FileCard): string[] =>
  [...texts, ...labels].map(folded).filter((label) => EXTENSION.test(label.replace(DETAILS, '')));

export const isNameless = (card: FileCard): boolean =>
  wholeNamesOn(card).length === 0 && card.texts.every((text) => NO_NAME.test(folded(text)));

function showsFile(card: FileCard, file: NamedFile): boolean {
  if (file.isImage && isNameless(card)) return true;
  const { texts, labels } = card;
  // To shorten a name in its middle, a style sheet needs it in two parts.
  const pairs = texts.slice(1).map((text, index) => folded(texts[index] + text));
  const all = [...texts, ...labels].map(folded);
  // Beside a whole name, a word such as "Document" is the file's type.
  const wholeNames = wholeNamesOn(card);
  return [...(wholeNames.length > 0 ? wholeNames : all), ...pairs].some((label) => isNameOf(label, file));
}

/**
 * The files that no card stands for. A card stands for one file, whose name it shows whole, shortened or numbered. An
 * image's card may show none.
 */
export function filesWithoutCard<File extends NamedFile>(files: File[], cards: FileCard[]): File[] {
  const owners = new Map<FileCard, File>();
  // A shortened name may fit several files, so a file gives up its card if it can have another.
  const claim = (file: File, tried: Set<FileCard>): boolean =>
    cards.some((card) => {
      if (tried.has(card) || !showsFile(card, file)) return false;
      const owner = owners.get(card);
      if (owner && !claim(owner, tried.add(card))) return false;
      owners.set(card, file);
      return true;
    });
  return files.filter((file) => !claim(file, new Set()));
}
