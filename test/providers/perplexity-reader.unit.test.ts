import { expect, test } from 'vitest';
import { otherReply, readStreams } from './reader-laws.ts';
import { lines, parserOf, perplexity, storedParser, THREAD } from './site-streams.ts';

const { entry, last, asked, workflow, patch, patches } = perplexity;

function read(...entries: unknown[]) {
  const turn = perplexity.turn('Hi', entries);
  return readStreams(parserOf(turn), ...turn.streams);
}

test('patches give the partial text, and only the last event ends it', () => {
  expect(read(...patches(['Ye', 's']), entry([], { text_completed: true }))).toMatchObject({
    status: 'streaming',
    text: 'Yes',
    conversationId: THREAD,
  });
});

test("the last event's citation numbers count, and one in code or with no source is text", () => {
  const web_results = [
    { name: 'A', url: 'https://a.example/' },
    { name: 'B', url: 'https://b.example/(b)' },
  ];
  const sources = { intended_usage: 'web_results', web_result_block: { web_results } };

  expect(
    read(entry([asked({ chunks: ['Yes.[1]'] })]), last([asked({ answer: 'Yes.[2] `a[1]` [3]' }), sources])),
  ).toMatchObject({
    text: 'Yes.[2] `a[1]` [3]',
    linkedText: 'Yes.[[2]](https://b.example/%28b%29) `a[1]` [3]',
    citations: [{ url: 'https://b.example/(b)', title: 'B', at: 7 }],
  });
});

test.each([
  [String.raw`$\sqrt[1]{x}$ and \(a[1]\)`, 0],
  ['$$\na[1]\n$$\n\n\\[\nb[1]\n\\]', 0],
  ['$2 x[1]^2$', 0],
  ['The result: {"n": [1]}', 0],
  ['[1]: https://b.example/', 0],
  ['It costs $5[1] or $6.[1]', 2],
  ['From $5[1] to US$ 6[1], and $x$.[1]', 3],
])('maths and JSON are not cited, and prices are: %j', (answer, count) => {
  const sources = { intended_usage: 'web_results', web_result_block: { web_results: [{ url: 'https://a.example/' }] } };

  expect(read(last([asked({ answer }), sources])).citations).toHaveLength(count);
});

test("Deep Research's answer is its report, not the covering note", () => {
  const assets = [{}, { research_report: { source_content: '# Report' } }];

  expect(
    read(
      last([
        asked({ answer: 'See the report.' }),
        { intended_usage: 'unified_assets', unified_assets_block: { assets } },
      ]),
    ).text,
  ).toBe('# Report');
});

test.each([
  ['stopped', last([workflow('Ye')], { text_completed: false })],
  ['limited', { status: 'failed', error_code: 'FREE_TIER_RATE_LIMITED', text: 'Upgrade' }],
  ['failed', entry([], { status: 'FAILED', error_code: 'INVALID_MODEL_SELECTION' })],
  ['streaming', last([workflow('Yes')], { final_sse_message: false })],
  ['unrecognised', last([asked({ chunks: ['Yes'] })])],
  ['unrecognised', last([{ intended_usage: 'answer', answer_block: { text: 'Yes' } }])],
  ['unrecognised', last([workflow('Yes')], { backend_uuid: 'b2' })],
])('case %#: the reply is %s', (status, event) => {
  expect(read(...patches(['Ye']), event).status).toBe(status);
});

test('a patch that does not fit loses the partial text only, and changes nothing outside the block', () => {
  const astray = [patch('add', '/steps/7/items/0', {}), ...patches([]), patch('add', '/toString/planted', 1)];

  expect(read(...patches(['Ye']), ...astray).text).toBe('');
  expect(read(...astray, last([workflow('Yes')]))).toMatchObject({ status: 'finished', text: 'Yes' });
  expect(Object.getOwnPropertyDescriptor(Object.prototype, 'toString')!.value).not.toHaveProperty('planted');
});

test('neither a half-built block nor one with no name ends the reading', () => {
  expect(read(patch('replace', '', { steps: [null] }))).toMatchObject({ status: 'streaming', text: '' });
  expect(read(last([{ advert_block: {} }, workflow('Yes')]))).toMatchObject({ status: 'finished', text: 'Yes' });
});

test('a dropped stream goes on where it is reopened, and only for our turn', () => {
  const turn = perplexity.turn('Hi', patches(['Ye']));
  const reopened = (id: string) =>
    readStreams(
      parserOf(turn),
      ...turn.streams,
      otherReply('POST', `${perplexity.url}/reconnect/${id}`, ...perplexity.events([last([workflow('Yes')])])),
    );

  expect(reopened('b1')).toMatchObject({ status: 'finished', text: 'Yes' });
  expect(reopened('b0').status).toBe('streaming');
});

test('the stored thread gives our entry', () => {
  const entries = [last([workflow('No')], { query_str: 'Earlier' }), last([workflow('Yes')], { query_str: 'Ours' })];
  const replies = [
    otherReply('GET', 'https://www.perplexity.ai/rest/thread/list_recent', '[]'),
    otherReply('GET', `https://www.perplexity.ai/rest/thread/${THREAD}`, lines({ entries })),
  ];

  expect(readStreams(storedParser('perplexity', 'Ours'), ...replies)).toMatchObject({
    status: 'finished',
    text: 'Yes',
  });
});
