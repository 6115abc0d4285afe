import { describe, expect, test } from 'vitest';
import { otherReply, readStreams, sendReply, socketFrames } from './reader-laws.ts';
import { grok, GROK_ID, lines, parserOf, post, sendOf, storedParser, x, type Turn } from './site-streams.ts';

const read = (turn: Turn) => readStreams(parserOf(turn), ...turn.streams);
const card = JSON.stringify({ id: 'ab', url: 'https://a.example/' });
const cited = { text: 'Yes. More.', citations: [{ url: 'https://a.example/', at: 4 }] };

describe("Grok's socket", () => {
  const { frame, chunk, done } = grok;
  const said = (text: string, id?: string) => chunk(grok.text(text), id);
  const readFrames = (...frames: string[]) => read(grok.socketTurn('Hi', frames));
  const output = (value: object) => frame('response.grok.output', { response_id: 'r1', output: value });

  test('either event may carry the prompt, and no other does', () => {
    const sent = (type: string) =>
      sendOf({ site: 'grok', outgoing: { via: 'socket', body: Buffer.from(frame(type, { item: grok.item('Hi') })) } });

    expect([sent('response.create')?.text, sent('draft.save')]).toEqual(['Hi', null]);
  });

  test('a remark before a tool call is not the answer, and citations have their place', () => {
    const pages = { web_search: { webpages: [{ url: 'https://a.example/', title: 'A' }] } };
    const search = [said('Let me look.'), chunk({ tool_usage_card: {} }), chunk({ tool_result: pages })];
    const answer = [said('Yes.'), chunk({ render_citation: { url: 'https://a.example/' } }), said(' More.')];

    expect(readFrames(...search, ...answer, done())).toMatchObject({
      ...cited,
      conversationId: GROK_ID,
      model: 'grok-4',
    });
    expect(readFrames(said('Yes.'), chunk({ tool_usage_card: {} }), done()).text).toBe('Yes.');
  });

  test("another response's text, and whatever follows the end, are left out", () => {
    expect(readFrames(said('No', 'r0'), said('Yes'), done(), said('No'), frame('session.ended'))).toMatchObject({
      status: 'finished',
      text: 'Yes',
    });
  });

  test.each(['Step one.\n\nStep two.', 'Word. '.repeat(99)])(
    'more than a remark is never dropped: case %#',
    (first) => {
      expect(readFrames(said(first), chunk({ tool_usage_card: {} }), said('Done.'), done()).status).toBe(
        'unrecognised',
      );
    },
  );

  test("another agent's tool call takes nothing from the answer, and its text is never mixed in", () => {
    const by = (rollout_id: string, content: object) => chunk({ metadata: { rollout_id }, ...content });
    const around = (other: object) =>
      readFrames(by('Grok', grok.text('Ye')), by('Agent 1', other), by('Grok', grok.text('s')), done());

    expect(around({ tool_usage_card: {} })).toMatchObject({ status: 'finished', text: 'Yes' });
    expect(around(grok.text('A draft')).status).toBe('unrecognised');
  });

  test("another session's end, error and conversation are not ours", () => {
    const theirs = [
      frame('session.ended'),
      frame('error', { error: { message: 'Oops' } }),
      frame('conversation.attached', { conversation: { id: 'theirs' } }),
    ].map((one) => one.replace('"s1"', '"s0"'));

    expect(readFrames(said('Ye'), ...theirs, said('s'), done())).toMatchObject({
      status: 'finished',
      text: 'Yes',
      conversationId: GROK_ID,
    });
  });

  test('only a finished image counts', () => {
    const image = (imageUrl: string, progress: number) =>
      output({ card_attachment: { image_chunk: { imageUrl, progress } } });

    expect(readFrames(image('a-part-0.jpg', 50), image('users/a.jpg', 100), done())).toMatchObject({
      status: 'no_text',
      images: ['https://assets.grok.com/users/a.jpg'],
    });
  });

  test.each([
    ['limited', frame('error', { error: { code: 'x', message: 'You have reached your usage limit' } })],
    ['limited', output({ stream_error: { kind: 'x', message: 'Out of usage quota' } })],
    ['limited', output({ stream_error: { kind: 'usage_limit_reached' } })],
    ['failed', output({ stream_error: { kind: 'x', message: 'Oops' } })],
    ['failed', frame('session.ended')],
    ['stopped', done('cancelled')],
    ['unrecognised', done('over')],
    ['unrecognised', chunk({ markdown: { delta: 's' } })],
    ['unrecognised', chunk({ text: { value: 's', channel: 'CHANNEL_ASSISTANT_RESPONSE' } })],
    ['unrecognised', frame('response.output_text.delta', { response_id: 'r1', delta: 's' })],
  ])('is %s after %s', (status, last) => {
    expect(readFrames(said('Ye'), last, done()).status).toBe(status);
  });

  test('a new socket counts only if it replays our response from its start', () => {
    const turn = grok.socketTurn('Hi', [said('One')]);
    const created = frame('response.created', { response: { id: 'r1' } });
    const after = (...frames: string[]) =>
      readStreams(
        parserOf(turn),
        { ...turn.streams[0]!, isOpen: false },
        socketFrames([...frames, said(' three'), done()], { isSend: false }),
      );

    expect(after(created, said('One two'))).toMatchObject({ status: 'finished', text: 'One two three' });
    expect(after(created).status).toBe('unrecognised');
    expect(after().status).toBe('streaming');
  });

  test('the replayed history gives our answer', () => {
    const answer = (text: string) => ({
      role: 'assistant',
      status: 'completed',
      x_grok: { output_chunks: [grok.text(text)] },
    });
    const items = [
      grok.item('Earlier'),
      answer('No'),
      grok.item('Ours'),
      answer('Yes'),
      grok.item('Later'),
      answer('No'),
    ];
    const frames = socketFrames(['ping', ...items.map((item) => frame('conversation.history.item', { item }))]);

    expect(readStreams(storedParser('grok', 'Ours'), frames)).toMatchObject({ status: 'finished', text: 'Yes' });
  });
});

describe("Grok's REST", () => {
  const last = (message: string, more = {}) => grok.update({ modelResponse: { responseId: 'r1', message, ...more } });
  const readLines = (...chunks: string[]) => read(grok.restTurn('Hi', chunks));

  test('a follow-up names its conversation, and has its lines directly under the result', () => {
    const url = grok.url(`${GROK_ID}/responses`);
    const turn = {
      site: 'grok',
      outgoing: post(url, '{"message":"Hi"}'),
      streams: [sendReply(url, lines({ result: { modelResponse: { message: 'Yes' } } }))],
    };

    expect(sendOf(turn)?.conversationId).toBe(GROK_ID);
    expect(read(turn)).toMatchObject({ status: 'finished', text: 'Yes' });
  });

  test('tags become citations', () => {
    const more = { cardAttachmentsJson: [card], generatedImageUrls: ['a.jpg'] };

    expect(readLines(last(`Yes.${grok.tag('ab')} More.${grok.tag('other')}`, more))).toMatchObject({
      ...cited,
      images: ['https://assets.grok.com/a.jpg'],
    });
  });

  test.each([
    ['cut_off', last('Ye', { partial: true })],
    ['failed', last('Ye', { streamErrors: [{ message: 'Oops' }] })],
    ['limited', lines({ error: { code: 8, message: 'Slow down' } })],
    ['streaming', last('')],
    ['unrecognised', lines({ answer: 'Yes' })],
  ])('is %s after %s', (status, line) => {
    expect(readLines(line).status).toBe(status);
  });

  test('a broken stream goes on where it is reopened, and only for our response', () => {
    const turn = grok.restTurn('Hi', [grok.update({ token: 'Ye' }), '{"result":{"resp']);
    const reopened = (id: string) =>
      readStreams(
        parserOf(turn),
        ...turn.streams,
        otherReply('GET', grok.url(`reconnect-response-v2/${id}`), last(''), last('Yes')),
      );

    expect(reopened('r1')).toMatchObject({ status: 'finished', text: 'Yes', conversationId: GROK_ID });
    expect(reopened('r0')).toMatchObject({ status: 'streaming', text: 'Ye' });
  });

  test('a stored answer is finished only once nothing is in flight', () => {
    const responseNodes = [{ responseId: 'u1' }, { responseId: 'r1', parentResponseId: 'u1' }];
    const tree = (inflightResponses: unknown[]) =>
      otherReply('GET', grok.url(`${GROK_ID}/response-node`), lines({ responseNodes, inflightResponses }));
    const responses = [
      { responseId: 'u1', message: 'Ours' },
      { responseId: 'r1', message: 'Yes' },
    ];
    const loaded = otherReply('POST', grok.url(`${GROK_ID}/load-responses`), lines({ responses }));
    const parser = storedParser('grok', 'Ours');

    expect(readStreams(parser, tree([]), loaded)).toMatchObject({ status: 'finished', text: 'Yes' });
    expect(readStreams(parser, tree([{}]), loaded).status).toBe('streaming');
    expect(readStreams(parser, loaded).status).toBe('closed');
  });
});

describe('Grok on X', () => {
  const readLines = (...chunks: string[]) => read(x.turn('Hi', chunks));

  test("grok.com's socket is read here too", () => {
    const turn = { ...grok.socketTurn('Hi', [grok.chunk(grok.text('Yes')), grok.done()]), site: 'grok-x' };

    expect(read(turn)).toMatchObject({ status: 'finished', text: 'Yes', conversationId: null });
  });

  test('Stop is no send', () => {
    expect(sendOf({ site: 'grok-x', outgoing: post(x.url, '{"isCancel":true,"responses":[]}') })).toBeNull();
  });

  test('a tag that comes in pieces becomes a citation', () => {
    const pieces = `Yes.${grok.tag('ab')} More.`.match(/.{1,9}/g)!;

    expect(readLines(...pieces.map(x.text), lines({ result: { cardAttachment: card } }))).toMatchObject({
      ...cited,
      status: 'closed',
      conversationId: '77',
    });
  });

  test.each([
    ['limited', { result: { responseType: 'limiter', message: 'Upgrade' } }],
    ['failed', { errors: [{ message: 'Oops' }] }],
    ['unrecognised', { result: { message: 's', messageTag: 'answer' } }],
  ])('is %s after %j', (status, line) => {
    expect(readLines(x.text('Ye'), lines(line)).status).toBe(status);
  });

  test.each(['oldest', 'newest'])('the stored conversation may have its %s item first', (first) => {
    const items = ['Earlier', 'No', 'Ours', 'Yes', 'Later', 'No'].map((message, at) => ({
      message,
      sender_type: at % 2 ? 'Agent' : 'User',
      created_at_ms: 1000 + at,
    }));
    const data = { grok_conversation_items_by_rest_id: { items: first === 'oldest' ? items : items.toReversed() } };
    const reply = otherReply('GET', 'https://x.com/i/api/graphql/h4sh/GrokConversationItemsByRestId', lines({ data }));

    expect(readStreams(storedParser('grok-x', 'Ours'), reply).text).toBe('Yes');
    expect(readStreams(storedParser('grok-x', 'Absent'), reply).status).toBe('waiting');
  });

  test('the stored conversation gives our answer, unless that is partial', () => {
    const stored = (is_partial: boolean) => {
      const items = [
        { sender_type: 'Agent', message: `Yes.${grok.tag('ab')} More.`, is_partial, card_attachments: [card] },
        { sender_type: 'User', message: 'Ours' },
        { sender_type: 'Agent', message: 'No' },
      ];
      const url = 'https://x.com/i/api/graphql/h4sh/GrokConversationItemsByRestId';
      return readStreams(
        storedParser('grok-x', 'Ours'),
        otherReply('GET', url, lines({ data: { grok_conversation_items_by_rest_id: { items } } })),
      );
    };

    expect(stored(false)).toMatchObject({ ...cited, status: 'closed' });
    expect(stored(true).status).toBe('streaming');
  });
});
