import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { sentencesIn } from '../../src/base/sentences.ts';
import { extractPage } from '../../src/web/extract/page.ts';
import { citationsIn } from '../../src/web/search/cited-claims.ts';
import { indexPage, type IndexedPage } from '../../src/web/search/evidence.ts';
import { judgeClaim } from '../../src/web/search/verdict.ts';
import { languageOf } from '../../src/web/search/words.ts';
import { heldOut, paraphrases } from './paraphrases.ts';

// How often `--check-sources` is wrong, on claims about real articles: npx tsx test/bench/sources.ts [--wrong]

export const ARTICLES = resolve(import.meta.dirname, '../../../shared/articles');
const CHOICE = /\{([^|]*)\|([^}]*)\}/;

export interface Case {
  kind: string;
  isTrue: boolean;
  claim: string;
  /** The article that it cites. */
  id: string;
}

/** Three of an article's own sentences from its start, middle and end and, of those with a number, three changed. */
function quotedFrom(id: string, body: string): Case[] {
  const sentences = body
    .split('\n')
    .flatMap(sentencesIn)
    .filter((one) => /^[^]{60,300}[.。]$/.test(one));
  const three = (some: string[]): string[] => [
    ...new Set([0, 0.5, 0.9].flatMap((at) => some[Math.floor(at * some.length)] ?? [])),
  ];
  const changed = (one: string): string => one.replace(/\d+/, (digits) => String(Number(digits) + 3));
  return [
    ...three(sentences).map((claim) => ({ kind: 'a sentence of the article', isTrue: true, claim, id })),
    ...three(sentences.filter((one) => /\d/.test(one))).map((one) => ({
      kind: 'such a sentence, with a number changed',
      isTrue: false,
      claim: changed(one),
      id,
    })),
  ];
}

function paraphrasedFrom(id: string, ids: string[]): Case[] {
  return (paraphrases[id] ?? heldOut[id] ?? []).flatMap((written, index) => {
    const claim = written.replace(CHOICE, '$1');
    const other = ids[(ids.indexOf(id) + 1 + index) % ids.length]!;
    return [
      { kind: index === 0 ? 'a close paraphrase' : 'a loose paraphrase', isTrue: true, claim, id },
      { kind: 'a paraphrase, cited to the wrong article', isTrue: false, claim, id: other },
      ...(CHOICE.test(written)
        ? [
            {
              kind: 'a paraphrase, with a figure or quotation changed',
              isTrue: false,
              claim: written.replace(CHOICE, '$2'),
              id,
            },
          ]
        : []),
    ];
  });
}

/** Each case with the status that it gets, as a cited sentence against the page that surf extracts. */
export function judgedCases(): (Case & { status: string; why: string })[] {
  const truth = JSON.parse(readFileSync(join(ARTICLES, 'ground-truth.json'), 'utf8')) as Record<
    string,
    { articleBody: string; url: string }
  >;
  const ids = Object.keys(truth);
  const pages = new Map<string, IndexedPage>();
  for (const id of ids) {
    const html = gunzipSync(readFileSync(join(ARTICLES, `${id}.html.gz`))).toString();
    const { title, text } = extractPage(html, { url: truth[id]!.url, format: 'text' });
    pages.set(id, indexPage(title, text));
  }
  const cases = ids.flatMap((id) => [
    ...quotedFrom(id, truth[id]!.articleBody),
    ...paraphrasedFrom(id, ids).map((one) => (id in heldOut ? { ...one, kind: `${one.kind} (held out)` } : one)),
  ]);
  return cases.map((one) => {
    const [cited] = citationsIn({ text: `${one.claim} ([source](https://source.example/))` }).claims;
    const [verdict] = (cited && judgeClaim(cited.text, languageOf(cited.text), [pages.get(one.id)!])) ?? [];
    return { ...one, status: verdict?.status ?? 'unchecked', why: `${verdict?.reason} ${verdict?.missing.join()}` };
  });
}

if (process.argv[1] === import.meta.filename) {
  if (!existsSync(ARTICLES)) throw new Error(`It needs the articles in ${ARTICLES}.`);
  const cases = judgedCases();
  const rows = [...new Set(cases.map(({ kind }) => kind))].toSorted().map((kind) => {
    const count = (status: string): number => cases.filter((one) => one.kind === kind && one.status === status).length;
    return { kind, supported: count('supported'), unsupported: count('unsupported'), unchecked: count('unchecked') };
  });
  console.table(rows);
  if (process.argv.includes('--wrong'))
    for (const { isTrue, status, id, claim, why } of cases)
      if (status !== (isTrue ? 'supported' : 'unsupported')) console.log(isTrue, status, id, claim, `(${why})`);
}
