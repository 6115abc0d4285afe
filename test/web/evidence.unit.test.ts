import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { citationsIn } from '../../src/web/search/cited-claims.ts';
import { indexPage } from '../../src/web/search/evidence.ts';
import { judgeClaim } from '../../src/web/search/verdict.ts';
import { languageOf } from '../../src/web/search/words.ts';

const verdicts = (claim: string, ...pages: (string | null)[]) =>
  judgeClaim(
    claim,
    languageOf(claim),
    pages.map((text) => (text === null ? null : indexPage('', text))),
  );
const outcome = (claim: string, page: string) => verdicts(claim, page)?.map((one) => one!.reason ?? one!.status)[0];

describe('a figure', () => {
  const said = (figure: string) => `The harbour authority put the ferry deal at ${figure} in its annual report.`;

  test.for([
    ['1,200', '1200'],
    ['$1.2 million', '$1,200,000'],
    ['$1.2 million', '$1,234,567'],
    ['$1,200,000', '$1.2m'],
    ['40%', '39.7 percent'],
    ['about 500,000', '505,796'],
    ['five', '5'],
    ['50 kg', '50 kilograms'],
    ['25', 'twenty-five'],
    ['4%', '4.0%'],
    ['2026-05-05', 'May 5, 2026'],
    ['5 May 2026', '2026-05-05'],
    ['November 18, 2019', 'Nov. 18'],
    ['20.19', 'v20.19.1'],
    ['5 to 6 million', '5 million to 6 million'],
  ])('%s is held by %s', ([claimed, held]) => expect(outcome(said(claimed!), said(held!))).toBe('supported'));

  test.for([
    ['15', '150'],
    ['$2,900', '$2,400'],
    ['5 million', '5 billion'],
    ['3.1', '3.12'],
    ['3.10', '3.1'],
    ['20.19.1', '20.19.10'],
    ['2026-05-06', 'May 5, 2026 and 6 June'],
    ['about 800,000', '505,796'],
    ['seven', 'three'],
    ['€4.2 billion', '$4.2 billion'],
    ['50 g', '50 mg'],
  ])('%s is not held by %s', ([claimed, held]) => expect(outcome(said(claimed!), said(held!))).toBe('number_missing'));

  test('does not count where the page says it of something else', () => {
    const page = 'The museum had 300 visitors on its first day. Tickets cost 450 crowns.';

    expect(verdicts('The museum had 450 visitors on its first day.', page)).toMatchObject([{ missing: ['450'] }]);
  });
});

test('a name that the page lacks is never supported', () => {
  const claim = (name: string) => `The harbour company was founded in 1987 by ${name} in Toronto.`;

  expect(verdicts(claim('Ann Lee'), claim('Robert Smith'))).toMatchObject([
    { status: 'unsupported', reason: 'name_missing', missing: ['Ann', 'Lee'] },
  ]);
  expect(verdicts(claim('Ann Lee'), claim('a fisher'))).toMatchObject([
    { status: 'unchecked', reason: 'name_missing' },
  ]);
  expect(outcome(`${claim('Ann Lee').slice(0, -1)}, according to Reuters.`, claim('Ann Lee'))).toBe('supported');
});

test.for([
  [
    '서울시는 청년에게 지원금을 월 50만 원 지급한다.',
    '서울시가 청년지원금으로 월 500,000원을 지급합니다.',
    'supported',
  ],
  [
    '서울시는 청년에게 지원금을 월 70만 원 지급한다.',
    '서울시가 청년지원금으로 월 50만 원을 지급합니다.',
    'number_missing',
  ],
  ['東京都の人口は１４００万人を超えた。', '東京都の人口が1400万人を超えました。', 'supported'],
  ['北京市发布了青年住房补贴政策。', '上海今天下雨，气温很低，出门请带伞。', 'words_missing'],
  ['Die Miete in Berlin stieg auf 1.200 Euro.', 'In Berlin ist die Miete auf 1200 Euro gestiegen.', 'supported'],
  ['The rent in Berlin rose to 900 euros.', 'In Berlin ist die Miete auf 1200 Euro gestiegen.', 'other_language'],
  ['Seoul pays its young residents a monthly grant.', '서울시가 청년지원금을 지급합니다.', 'other_language'],
  [
    'It was the best of all their harbour ferry deals.',
    'It was the best of all their days, and of their nights.',
    'words_missing',
  ],
  [
    'The mayor said “we will rebuild, and we won’t wait.”',
    '"We will rebuild," the mayor said. "And we won\'t wait."',
    'supported',
  ],
  [
    'The mayor said "we will … wait for the city".',
    'The mayor said: we will not now or ever wait for the city.',
    'supported',
  ],
  [
    'The mayor said "we will never rebuild".',
    'The mayor said: we will rebuild, and never give up.',
    'quotation_missing',
  ],
  [
    '「今日の変更を保存して」と指示すれば、複雑な操作を代行してくれます。',
    '今日の変更の保存など、複雑な操作も指示だけで代行します。',
    'supported',
  ],
  ['市長は「橋を来年再建する」と述べた。', '市長は、来年は橋を再建しないと述べた。', 'quotation_missing'],
  ['For more information, see the official page.', 'Anything.', undefined],
])('%s against %s: %s', ([claim, page, expected]) => expect(outcome(claim!, page!)).toBe(expected));

test('a sentence that cites two pages may rest on each for a part', () => {
  const claim = 'Harbour ferries carried 300 passengers and harbour buses carried 450.';
  const [ferries, buses] = ['Harbour ferries carried 300 passengers.', 'Harbour buses carried 450 passengers.'];

  expect(verdicts(claim, ferries, buses)).toMatchObject([{ status: 'supported' }, { status: 'supported' }]);
  expect(verdicts(claim, ferries, null)).toMatchObject([{ status: 'unchecked' }, null]);
  expect(verdicts(claim, ferries, ferries)).toMatchObject([{ missing: ['450'] }, { missing: ['450'] }]);
});

describe("an answer's citations", () => {
  const A = 'https://a.example/';
  const claimsOf = (text: string) => citationsIn({ text }).claims.map((one) => [one.text, ...one.urls]);
  const CLAIM = 'Rents fell by 3% in the U.S. last May.';
  const stem = CLAIM.slice(0, -1);

  test.for([
    `Not this one. ${CLAIM} ([Top 10 news](${A}#part)) Nor this one here.`,
    `${stem} [a.example](${A}).`,
    `Rents [fell by 3%](${A}) in the U.S. last May.`,
    `${stem} (${A}).`,
    `## Energy sources\n\n${stem} [A](${A}).`,
    `${CLAIM} <${A}>`,
    `${CLAIM} Source: ${A}.`,
    `${CLAIM}[[1]](${A})`,
    `${CLAIM} [Paper 7][r]\n\n[r]: ${A} "Title"`,
    `${CLAIM}[1]\n\n[1]: ${A}`,
    `${CLAIM}[^n]\n\n[^n]: The long report of 2020, ${A}`,
    `${stem} [2].\n\nSources:\n[1] none\n[2] The long report of 2020, ${A}`,
    `${stem} [1, 2].\n\n## References\n\n1. [Report](${A}): a long account of 2020`,
    `> ${CLAIM}\n\n— [The long report of 2020](${A})`,
    `- **${CLAIM}** ${A}\r\n- Another item with no source.`,
  ])('%j', (text) => expect(claimsOf(text)).toEqual([[CLAIM, A]]));

  test('sentences of Chinese and Korean are told apart, and a bare address ends where their words go on', () => {
    expect(claimsOf(`大阪的人口也很多。东京的人口是1400万${A}。其他城市比较小。`)).toEqual([
      ['东京的人口是1400万。', A],
    ]);
    expect(claimsOf(`부산 인구는 330만 명이다. 서울 인구는 940만 명이다. ${A}`)).toEqual([
      ['서울 인구는 940만 명이다.', A],
    ]);
  });

  test('a short sentence carries its own citation, and brackets in an address are no note', () => {
    expect(claimsOf(`${CLAIM} Price: $5 ${A}?a[1]=2`)).toEqual([['Price: $5', `${A}?a%5B1%5D=2`]]);
  });

  test('a quotation stays whole', () => {
    expect(claimsOf(`She said "It is bad. It is very bad." ${A}`)).toEqual([
      ['She said "It is bad. It is very bad."', A],
    ]);
  });

  test('code, images, file names and other schemes cite nothing, and the pages that the site named do', () => {
    const text = `Run \`curl ${A}1\` on Next.js or README.md ![x](${A}2) [m](mailto:a@a.example)\n\n\`\`\`\n${A}3\n\`\`\`\n\n    ${A}4`;

    expect(citationsIn({ text, citations: [{ url: `${A}5`, title: null }] })).toEqual({ urls: [`${A}5`], claims: [] });
  });

  test('any text is read, and each claim cites only addresses that are listed', () => {
    const pieces = [
      '[',
      ']',
      '(',
      ')',
      '[1]',
      '[^a]',
      ':',
      '\n',
      '\n\n',
      '. ',
      '"',
      '`',
      '|',
      '> ',
      '1. ',
      A,
      'Rents fell fast here ',
      '5',
      '。',
      '\uF8F4',
      'May ',
      '2026-',
    ];
    const text = fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((some) => some.join(''));

    fc.assert(
      fc.property(text, (answer) => {
        const { urls, claims } = citationsIn({ text: answer });
        for (const claim of claims) {
          expect(urls).toEqual(expect.arrayContaining(claim.urls));
          expect(claim.text).not.toMatch(/[\uF8F0-\uF8F4]/);
          expect(outcome(claim.text, claim.text)).toBeOneOf(['supported', undefined]);
        }
      }),
      { seed: 1, numRuns: 400 },
    );
  });
});

test('on real articles, few true claims are faulted and few false ones pass', async ({ skip }) => {
  const { ARTICLES, judgedCases } = await import('../bench/sources.ts');
  skip(!existsSync(ARTICLES), `the articles are not in ${ARTICLES}`);
  const cases = judgedCases();
  const shareOf = (isTrue: boolean, status: string): number => {
    const some = cases.filter((one) => one.isTrue === isTrue);
    return some.filter((one) => one.status === status).length / some.length;
  };

  expect(shareOf(true, 'unsupported')).toBeLessThan(0.06);
  expect(shareOf(true, 'supported')).toBeGreaterThan(0.85);
  expect(shareOf(false, 'supported')).toBeLessThan(0.05);
  expect(shareOf(false, 'unsupported')).toBeGreaterThan(0.8);
}, 60_000);
