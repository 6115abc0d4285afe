import fc from 'fast-check';
import { expect, test } from 'vitest';
import { filesWithoutCard } from '../../src/browser/injected/chat/file-cards.ts';

const file = (name: string) => ({ name, isImage: /\.(png|heic)$/.test(name) });
/** Its texts, with `|` between them, and then its labels. */
const card = (texts: string, ...labels: string[]) => ({ texts: texts.split('|').filter(Boolean), labels });
const LONG = 'Quarterly results of 2026, final.pdf';

test.for([
  ['notes.md', card('notes.md|Document')],
  ['notes.md', card('Notes|MD')],
  ['notes.md', card('notes (2).md')],
  ['notes.md', card('notes(12)')],
  ['notes.md', card('notes-1.md')],
  ['notes.md', card('notes.md 1.5 KB')],
  ['notes.md', card('', 'Remove file 1: notes.md')],
  ['my notes.md', card('my_notes.md')],
  ['Makefile', card('Makefile(1)')],
  ['.gitignore', card('.gitignore')],
  ['code.tar.gz', card('code (1).tar.gz')],
  ['cafe\u0301.txt', card('caf\u00E9.txt')],
  [LONG, card('Quarterly res…')],
  [LONG, card('Quarterly res...')],
  [LONG, card('Quart…nal.pdf')],
  [LONG, card('Quart…nal(1).pdf')],
  [LONG, card('Quarter….pdf')],
  [LONG, card('Quart…final|PDF')],
  [LONG, card('Quarterly results o')],
  [LONG, card('Quarterly results of 2026, fi|nal.pdf')],
  ['photo.png', card('', 'Uploaded image', 'Remove media')],
  ['photo.png', card('PNG|12 KB|×')],
  ['photo.heic', card('photo.jpg')],
] as const)('%s is shown by %j', ([name, shown]) => {
  expect(filesWithoutCard([file(name)], [shown])).toEqual([]);
});

test.for([
  ['notes.md', card('budget.xlsx')],
  ['notes.md', card('notes.txt')],
  ['notes.md', card('old notes.md', 'Remove old notes.md')],
  ['notes.md', card('notes-2024.md')],
  ['notes.md', card('no')],
  ['notes.md', card('….md')],
  ['notes.md', card('', 'Remove')],
  ['a.txt', card('data.txt')],
  ['part-1.txt', card('part-2.txt')],
  ['document.pdf', card('budget.pdf|Document')],
  [LONG, card('Quarterly res…', 'Quarterly results of 2019.pdf')],
  [LONG, card('Quart…draft.pdf')],
  ['photo.png', card('budget')],
  ['photo.png', card('', 'other.png')],
] as const)('%s is not shown by %j', ([name, shown]) => {
  expect(filesWithoutCard([file(name)], [shown])).toEqual([file(name)]);
});

test('a card stands for one file, and a short name leaves a whole one its own', () => {
  const files = ['report one.md', 'report two.md'].map(file);

  expect(filesWithoutCard(files, [card('report…'), card('report one.md')])).toEqual([]);
  expect(filesWithoutCard(files, [card('report…')])).toHaveLength(1);
});

test('files are shown by their own cards, in any order and however those are cut, and not by fewer', () => {
  const name = fc.stringMatching(/^[a-z]{3}[a-z\d _-]{0,30}[a-z]\.(md|pdf|zip)$/);
  const cut = (whole: string, head: number, tail: number): string =>
    head + tail < whole.length ? `${whole.slice(0, head)}…${whole.slice(whole.length - tail)}` : whole;
  fc.assert(
    fc.property(fc.array(fc.tuple(name, fc.integer({ min: 3, max: 40 }), fc.nat(9)), { minLength: 1 }), (drawn) => {
      const files = drawn.map(([whole]) => file(whole));
      const cards = drawn.map((one) => card(cut(...one))).toReversed();
      expect(filesWithoutCard(files, cards)).toEqual([]);
      expect(filesWithoutCard(files, cards.slice(1))).toHaveLength(1);
    }),
    { seed: 16 },
  );
});
