import type { FileCard, NamedFile } from './types.ts';

const ELLIPSIS = /…|\.{3}/;
const EXTENSION = /\.[a-z][a-z\d]{0,9}$|\.7z$/;
/** The number that a site adds to a duplicate name: "notes (2).md", "notes-2.md". */
const NUMBER = /\s?\(\d[\d-]*\)(?=\.|$)|[ _-]\d{1,3}(?=\.|$)/g;
/** The words before a file name in a control's label, and the size after it. */
const ACTION = /^(remove|delete|open|view|preview|download|attached|uploaded)( (file|attachment|image))?( \d+:|:)? /;
const DETAILS = /[\s,·•(-]+\d[\d.,]*\s?([kmg]i?b|b|bytes|lines|tokens)\)?$/;
/** Generic text that a card may show for any image. */
const NO_NAME =
  /^((uploaded |pasted )?(image|photo)|png|jpe?g|gif|webp|edit|remove|\P{L}*([kmg]i?b|b|bytes|tokens)?)$/u;
/** The shortest part of a name that counts, with an ellipsis and without one. */
const MIN_CHARS = { withEllipsis: 3, withoutEllipsis: 16 };

const normalized = (text: string): string => text.normalize('NFC').toLowerCase().replaceAll(/\s+/g, ' ').trim();
/** Drops spaces and punctuation, which a site may change. */
const withoutPunctuation = (text: string): string => text.replaceAll(/[\s\p{P}]/gu, '');
const stemOf = (name: string): string => name.replace(/(?<=.)\.[^.]+$/, '');

/** The label, and its variants with one number removed. */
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
    return cut.length >= MIN_CHARS.withoutEllipsis && name.startsWith(cut);
  }
  // The cut may fall within a number.
  const [start, end] = [withoutPunctuation(head.replace(/\s?\(\d*$/, '')), withoutPunctuation(tail)];
  return (
    start.length + withoutPunctuation(tail.replace(EXTENSION, '')).length >= MIN_CHARS.withEllipsis &&
    [name, stemOf(name)].map(withoutPunctuation).some((whole) => whole.startsWith(start) && whole.endsWith(end))
  );
}

function isNameOf(label: string, { name: given, isImage }: NamedFile): boolean {
  const name = normalized(given);
  const forms = [name, stemOf(name), name.replace(/\.tar\.\w+$/, '')];
  const isWhole = (text: string): boolean =>
    forms.some(
      (form) => text === form || (!!withoutPunctuation(text) && withoutPunctuation(text) === withoutPunctuation(form)),
    );
  return [label, label.replace(ACTION, ''), label.replace(DETAILS, '')].flatMap(unnumbered).some(
    (text) =>
      isWhole(text) ||
      isShortened(text, name) ||
      // A site may convert an image.
      (isImage && isWhole(text.replace(/\.(png|jpe?g|webp)$/, ''))),
  );
}

const wholeNamesOn = ({ texts, labels }: FileCard): string[] =>
  [...texts, ...labels].map(normalized).filter((label) => EXTENSION.test(label.replace(DETAILS, '')));

export const isNameless = (card: FileCard): boolean =>
  wholeNamesOn(card).length === 0 && card.texts.every((text) => NO_NAME.test(normalized(text)));

function showsFile(card: FileCard, file: NamedFile): boolean {
  if (file.isImage && isNameless(card)) return true;
  const { texts, labels } = card;
  // To truncate a name in the middle with CSS, a site splits it into two text nodes.
  const pairs = texts.slice(1).map((text, index) => normalized(texts[index] + text));
  const all = [...texts, ...labels].map(normalized);
  // Next to a full file name, a word such as "Document" is the file's type.
  const wholeNames = wholeNamesOn(card);
  return [...(wholeNames.length > 0 ? wholeNames : all), ...pairs].some((label) => isNameOf(label, file));
}

/** The files with no card. A card shows one file's name, in full, shortened or numbered; an image's may show none. */
export function filesWithoutCard<File extends NamedFile>(files: File[], cards: FileCard[]): File[] {
  const owners = new Map<FileCard, File>();
  // Bipartite matching: a shortened name may fit several files, so a file gives up its card if another card fits.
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
