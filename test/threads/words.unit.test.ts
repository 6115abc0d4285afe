import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Database } from '../../src/store/search/database.ts';
import { excerptOf } from '../../src/store/search/excerpt.ts';
import { searchRounds, termsFor } from '../../src/store/search/query.ts';
import { termsIn } from '../../src/store/search/words.ts';
import { erase, put } from '../../src/store/search/write.ts';
import { roundIn } from '../machine/rounds.ts';

const folder = mkdtempSync(join(tmpdir(), 'surf-words-'));
const db = new Database(folder);
afterAll(() => (db.close(), rmSync(folder, { recursive: true })));

/** What a search marks in an answer, or null if it does not find it. */
function marked(answer: string, search: string): string[] | null {
  const round = roundIn('captured');
  erase(db, [round.id]);
  put(db, { round, revision: 1, prompt: '', answer }, null);
  const terms = termsFor(db, search);
  if (searchRounds(db, terms, { criteria: {}, since: 0, limit: 1 }).items.length === 0) return null;
  const { text, marks } = excerptOf({ prompt: '', answer }, terms);
  return marks.map(({ start, end }) => text.slice(start, end));
}

test.for([
  ['A Bloom filter has no false negatives.', 'NEGATIVE bloom', ['Bloom', 'negatives']],
  ['A Bloom filter', 'bloom cuckoo', null],
  ['We were caching it.', 'caches', ['caching']],
  ['It runs on Kubernetes.', 'kuber', ['Kubernetes']],
  ['filter by bloom', '"bloom filter"', null],
  ['a Bloom\nfilter', '“bloom filter”', ['Bloom filter']],
  ['Un café à Zürich', 'zurich CAFE', ['café', 'Zürich']],
  ['Un cafe\u0301', 'café', ['café']],
  ['Die Straße nach Łódź', 'strasse lodz', ['Straße', 'Łódź']],
  ['İSTANBUL', 'istanbul', ['İSTANBUL']],
  ['Ёлка и ΟΔΟΣ', 'елка οδός', ['Ёлка', 'ΟΔΟΣ']],
  ['مَدْرَسَة', 'مدرسة', ['مَدْرَسَة']],
  ['हिन्दी भाषा', 'भाषा', ['भाषा']],
  ['Redis的持久化有两种方式', '持久化 两', ['持久化', '两']],
  ['Redis的持久化有两种方式', 'redis持久化', ['Redis', '持久化']],
  ['持有很久', '持久', null],
  ['東京のデータベースです', 'ﾃﾞｰﾀ 東京', ['東京', 'データ']],
  ['カード', 'カート', null],
  ['서울에서 만나요', '서울', ['서울']],
  ['ภาษาไทยง่าย', 'ไทย', ['ไทย']],
  ['ＡＰＩ', 'api', ['ＡＰＩ']],
  ['call getUserName()', 'user name', ['getUserName']],
  ['call getUserName()', 'get_user_name', ['getUserName']],
  ['call get_user_name()', 'getUserName', ['get_user_name']],
  ['on GitHub.com', 'github.com', ['GitHub.com']],
  ['on github', 'GitHub', ['github']],
  ['parseHTTPHeader', 'http', ['parseHTTPHeader']],
  ['see src/store/keys.ts:12', 'store/keys.ts', ['store/keys.ts']],
  ['C, C# and C++', 'c++', ['C++']],
  ['plain C', 'C#', null],
  ['ship it 🚀', '🚀', ['🚀']],
  ['this AND that', 'AND (that* -this:', ['this', 'AND', 'that']],
] as const)('in %j, a search for %j marks %j', ([answer, search, expected]) => {
  expect(marked(answer, search)).toEqual(expected);
});

test('an excerpt is the passage with the most of the words, however far in', () => {
  const filler = 'Nothing of note here. '.repeat(500);
  const answer = `A quokka. ${filler} The quokka of Rottnest smiles. ${filler}`;
  expect(excerptOf({ prompt: 'Rottnest?', answer }, termsIn('rottnest quokka'))).toMatchObject({
    from: 'answer',
    text: expect.stringMatching(/^…\w.{0,30}The quokka of Rottnest smiles\..{80,140}\S…$/),
  });
});

test('any text is found by a search for itself, and no search is taken for syntax', () => {
  const text = fc.oneof(fc.string({ unit: 'grapheme' }), fc.string({ unit: 'binary' }), fc.string());
  fc.assert(
    fc.property(text, (typed) => {
      fc.pre(termsIn(typed).length > 0);
      expect(marked(typed, typed)).not.toBeNull();
    }),
    { seed: 24, numRuns: 150 },
  );
});
