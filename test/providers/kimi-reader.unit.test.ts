import { expect, test } from 'vitest';
import { otherReply, readStreams } from './reader-laws.ts';
import { kimi, KIMI_ID, lines, parserOf, storedParser } from './site-streams.ts';

const { texts, status } = kimi;
const end = [status('COMPLETED'), { done: {} }];

function read(events: object[], lastFrame = {}) {
  const turn = kimi.turn('Hi', events, lastFrame);
  return readStreams(parserOf(turn), ...turn.streams);
}

const exception = (reason: string, message: string) => ({
  op: 'set',
  mask: 'block.exception',
  block: { exception: { error: { reason, localizedMessage: { message } } } },
});

test("the user's completed message does not end the answer", () => {
  expect(read([...texts(['Ye']), status('COMPLETED', 'u1')])).toMatchObject({
    status: 'streaming',
    conversationId: KIMI_ID,
    model: 'k2',
  });
});

test('blocks whose edits are interleaved stay apart', () => {
  const [one, two] = [texts(['O', 'ne']), texts(['T', 'wo'], '3')];

  expect(read([one[0]!, two[0]!, one[1]!, two[1]!, ...end]).text).toBe('One\n\nTwo');
});

test('a citation is found by its id, or by its search and index', () => {
  const searchChunks = [{ id: '7', base: { url: 'https://a.example/', title: 'A' } }];
  const contents = [{ searchResult: { base: { url: 'https://b.example/' } } }];
  const events = [
    { op: 'set', mask: 'block.tool', block: { id: '9', tool: { toolCallId: 'web_search:1' } } },
    { op: 'append', mask: 'block.tool.contents', block: { id: '9', tool: { contents } } },
    ...texts(['Yes.[^', '7^] No.<REF>cite✦tools://web_search:1#0:~:text=no</REF> [^1^]']),
    status('COMPLETED'),
    { op: 'set', mask: 'message.refs', message: { id: 'a1', refs: { searchChunks } } },
  ];

  expect(read(events)).toMatchObject({
    status: 'finished',
    text: 'Yes. No. [^1^]',
    citations: [
      { url: 'https://a.example/', title: 'A', at: 4 },
      { url: 'https://b.example/', at: 8 },
    ],
  });
});

test.each([
  ['stopped', [status('CANCELLED')]],
  ['cut_off', [status('TRUNCATED')]],
  ['failed', [status('ERROR')]],
  ['limited', [exception('REASON_COMPLETION_OVERLOADED', 'Busy'), ...end]],
  ['conversation_full', [exception('REASON_X', 'Your conversation with Kimi is getting too long.'), ...end]],
  ['unrecognised', [status('DONE')]],
  ['unrecognised', [{ op: 'append', mask: 'block.text.content', block: { id: '2', text: { delta: 's' } } }, ...end]],
  ['unrecognised', [{ op: 'append', mask: 'block.markdown', block: { id: '2', markdown: 's' } }, ...end]],
  ['unrecognised', [{ ...texts(['', 's'])[1], eventOffset: 1 }, ...end]],
])('case %#: the reply is %s', (ending, events) => {
  expect(read([...texts(['Ye']), ...events]).status).toBe(ending);
});

test('the last frame may report a limit', () => {
  expect(read([], { error: { code: 'resource_exhausted' } }).status).toBe('limited');
});

test('the stored conversation gives the child of our message', () => {
  const message = (id: string, parentId: string, role: string, content: string) => ({
    id,
    parentId,
    role,
    status: 'MESSAGE_STATUS_COMPLETED',
    blocks: [{ think: { content: 'Hmm' } }, { text: { content } }],
  });
  const messages = [
    message('a2', 'u2', 'assistant', 'No'),
    message('a1', 'u1', 'assistant', 'Yes'),
    message('u1', 's', 'user', 'Ours'),
  ];

  expect(
    readStreams(storedParser('kimi', 'Ours'), otherReply('POST', kimi.url('ListMessages'), lines({ messages }))),
  ).toMatchObject({
    status: 'finished',
    text: 'Yes',
  });
});

test('an edit of another field of a text does not wipe its first words', () => {
  const [first, second] = kimi.texts(['Ye', 's']);
  const other = { op: 'set', mask: 'block.text.tips', block: { id: '2', text: {} } };
  const turn = kimi.turn('Hi', [first!, other, second!, kimi.status('COMPLETED'), { done: {} }]);

  expect(readStreams(parserOf(turn), ...turn.streams).status).toBe('unrecognised');
});
