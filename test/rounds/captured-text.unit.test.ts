import { expect, test } from 'vitest';
import { emptyReading } from '../../src/providers/wire/reader.ts';
import { markdownCaveat } from '../../workers/round/answer/caveats.ts';
import { citedPages, withCitationLinks } from '../../workers/round/answer/citations.ts';
import { pageGoesFurther } from '../../workers/round/answer/compare.ts';
import { closed, SENTINEL } from '../traffic/support.ts';

const LINK = '[Almanac](https://a.example/)';

/** A reading in which a citation stands at each `^`. */
function citing(marked: string, source: object = {}) {
  const places = [...marked.matchAll(/\^/g)].map(({ index }, before) => index - before);
  const citations = places.map((at) => ({ url: 'https://a.example/', title: 'Almanac', at, ...source }));
  return { ...emptyReading, text: marked.replaceAll('^', ''), citations };
}

test.for([
  ['after a sentence', 'One.^ Two. ^', `One. ${LINK} Two. ${LINK}`],
  ['after a paragraph', 'One.\n\n^Two.', `One. ${LINK}\n\nTwo.`],
  ['after CRLF', 'One.\r\n^Two.', `One. ${LINK}\r\nTwo.`],
  ['inside a word', 'A café^s day', `A cafés ${LINK} day`],
  ['after the sentinel', `${closed('One.')}^`, closed(`One. ${LINK}`)],
  ['in or after code', '`a^b`^\n\n```\nx^\n```^', `\`ab\` ${LINK}\n\n\`\`\`\nx\n\`\`\``],
  ['in JSON', closed('{"a": "b"^}'), closed('{"a": "b"}')],
])('a citation %s', ([, marked, linked]) => {
  expect(withCitationLinks(citing(marked!), SENTINEL)).toBe(linked);
});

test("a source's title and address cannot break out of their link, and only web addresses count", () => {
  const hostile = citing('A^', { title: 'x](y)\n|', url: 'https://a.example/(b) c' });

  expect(withCitationLinks(hostile, SENTINEL)).toBe(String.raw`A [x\](y) \|](https://a.example/%28b%29%20c)`);
  expect(citedPages(citing('A^', { url: 'javascript:alert(1)' }))).toEqual([]);
  expect(citedPages(citing('A^B^'))).toEqual([{ url: 'https://a.example/', title: 'Almanac' }]);
});

test.for([
  ['Yes, it is (mostly).\n\nAsk again.', '<p>Yes, it is (mostly).</p><p>Ask again.</p>', false],
  ['One line', '<p>One\nline</p>', true],
  ['src/**init**.py', '<p>src/<b>init</b>.py</p>', true],
  ['1. First', '<ol><li>First</li></ol>', true],
  ['{"a": "b"c"}', '<p>{"a": "b"c"}</p>', true],
] as const)('whether %j, rebuilt from %j, may differ from its source', ([markdown, html, mayDiffer]) => {
  expect(markdownCaveat(markdown, 'dom', html).length > 0).toBe(mayDiffer);
});

test.for([
  ['the same words', 'So it **goes** on and on.', 'So it goes on and on.', false],
  ['the start of them', 'So it goes on and on.', 'So it', false],
  [
    "a code block's labels",
    '```py\nprint(one, two, three)\n```',
    'Python Copy code Run\nprint(one, two, three)',
    false,
  ],
  ['the sentinel', 'So it goes', 'So it goes nonce', true],
  ['more words', 'Part one.', 'Part one. Part two. Part three. Part four.', true],
  ['the same words many more times', 'So it goes. So it goes.', 'So it goes. '.repeat(20), true],
] as const)('whether a page with %s goes further than the stream', ([, text, tail, goesFurther]) => {
  const shown: any = { tail, chars: tail.length };

  expect(pageGoesFurther({ ...emptyReading, text }, shown, 'nonce')).toBe(goesFurther);
});
