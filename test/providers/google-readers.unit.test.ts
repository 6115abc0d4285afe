import { describe, expect, test } from 'vitest';
import { Reader } from '../../src/providers/wire/reader.ts';
import { otherReply, readStreams } from './reader-laws.ts';
import {
  CHANNEL,
  gemini,
  GEMINI_ID,
  parserOf,
  post,
  protobuf,
  Repeated,
  sendOf,
  sparse,
  storedParser,
  studio,
  type Turn,
} from './site-streams.ts';

const read = (turn: Turn) => readStreams(parserOf(turn), ...turn.streams);
const { candidate, body, item, content } = gemini;

describe("Gemini's StreamGenerate", () => {
  const readItems = (...items: unknown[]) => read(gemini.turn('Hi', items));
  const readCandidate = (...args: Parameters<typeof candidate>) => readItems(item(body(candidate(...args))));
  const error = (code: number) => ['wrb.fr', null, null, null, null, [8, null, [['BardErrorInfo', [code]]]]];
  const quota = item([null, null, { 28: [[[[2], 1, 1, [1_782_976_368, 116], 80, 0]], 'hash'] }]);

  test('a follow-up names its conversation and its files', () => {
    const inner = { 0: ['Hi', 0, null, [[['id', 1, null, 'text/plain'], 'a.txt']]], 2: [`c_${GEMINI_ID}`, 'r', 'rc'] };

    expect(sendOf(gemini.turn('Hi', [], inner))).toMatchObject({
      conversationId: GEMINI_ID,
      files: [{ name: 'a.txt' }],
    });
  });

  test('a usage limit has its reset time, and a good answer has none', () => {
    expect(readItems(quota, error(1037))).toMatchObject({ status: 'limited', resetsAt: 1_782_976_368_000 });
    expect(readItems(item(body(candidate('Yes', 2))), quota)).toMatchObject({ status: 'finished', resetsAt: null });
    expect(readItems(item(body(candidate('Ye', 1))), error(1013))).toMatchObject({ status: 'failed', text: 'Ye' });
  });

  test('placeholders are no text, and a card or an image takes their place', () => {
    const image = [sparse({ 3: sparse({ 3: 'https://lh3.example/a' }) })];
    const placeholder = (kind: string) => `http://googleusercontent.com/${kind}/0\n`;

    expect(
      readCandidate(`A cat.\n${placeholder('image_generation_content')}Done.`, 2, { 12: sparse({ 7: [[image]] }) }),
    ).toMatchObject({
      text: 'A cat.\nDone.',
      images: ['https://lh3.example/a'],
    });
    expect(readCandidate(`See: ${placeholder('youtube_content')}\n# Next`, 2).text).toBe('See: \n\n# Next');
    expect(readCandidate(placeholder('card_content'), 2, { 22: ['Sunny'] }).text).toBe('Sunny');
    expect(readCandidate(placeholder('immersive_entry_chip'), 2).status).toBe('no_text');
  });

  test.each([
    ['its text has moved', candidate('', 2, { 3: ['Yes'] })],
    ['its text is of another type', candidate('', 2, { 1: [['Yes']] })],
    ['its state is unknown', candidate('Yes', 3)],
  ])('a candidate is not trusted if %s', (_, changed) => {
    expect(readItems(item(body(changed)))).toMatchObject({ status: 'unrecognised', text: '' });
  });

  test('the stored conversation gives the chosen draft of our turn', () => {
    const turn = (prompt: string, text: string) =>
      sparse({
        0: [`c_${GEMINI_ID}`],
        2: [[prompt]],
        3: sparse({ 0: [candidate('Other', 2), candidate(text, 2, { 0: 'rc_2' })], 3: 'rc_2', 21: '3 Pro' }),
      });
    const turns = [[turn('Later', 'No'), turn('Ours', 'Yes'), turn('Earlier', 'No')]];
    const reply = otherReply('POST', gemini.storedUrl, ...gemini.batch(item(7, 'MaZiqc'), item(turns, 'hNvQHb')));

    expect(readStreams(storedParser('gemini', 'Ours'), reply)).toMatchObject({ status: 'finished', text: 'Yes' });
    expect(readStreams(storedParser('gemini', 'Absent'), reply).status).toBe('waiting');
  });
});

describe("Gemini's channel", () => {
  const parser = parserOf(gemini.channelTurn('Hi', []));
  const snapshot = (...args: Parameters<typeof candidate>) => [content(body(candidate(...args)))];
  const sent = (...values: string[]) => sendOf({ site: 'gemini', outgoing: post(CHANNEL, gemini.form(...values)) });

  test.each(['base64', 'base64url'] as const)('the set-up is no send, but names the conversation: %s', (alphabet) => {
    const encoded = (message: unknown[]) => Buffer.from(protobuf(message)).toString(alphabet);
    const setUp = encoded([sparse({ 7: sparse({ 4: [sparse({ 0: [''], 71: [`c_${GEMINI_ID}`] })] }) })]);

    expect(sent(setUp)).toBeNull();
    expect(sent(setUp, encoded(gemini.prompt('???>>>~~~')))).toMatchObject({
      text: '???>>>~~~',
      conversationId: GEMINI_ID,
    });
  });

  test('a renewed request goes on with the reply, even if it repeats older snapshots', () => {
    const renewed = [[snapshot('Ye', 1)], [snapshot('Yes', 2)], [snapshot('Ye', 1)]].map(gemini.receiving);

    expect(readStreams(parser, ...renewed)).toMatchObject({ status: 'finished', text: 'Yes', model: '3.5 Flash' });
  });

  test("an earlier turn's answer, on a request that is still open, is not ours", () => {
    const reader = new Reader(parser);
    const sink = reader.open(gemini.receiving([]).source)!;
    const receive = (payload: unknown) => sink.write(Buffer.from(gemini.frames([payload])[0]!));
    receive(snapshot('Old', 2));
    reader.beginTurn();
    receive(snapshot('Old', 2));
    receive(['close']);

    expect(reader.reading).toMatchObject({ status: 'waiting', text: '' });
    receive(snapshot('New', 2, { 0: 'rc_2' }));
    expect(reader.reading).toMatchObject({ status: 'finished', text: 'New' });
  });

  test("a later turn's answer does not replace ours", () => {
    const later = body(candidate('Theirs', 2, { 0: 'rc_2' })).with(1, [`c_${GEMINI_ID}`, 'r_2']);
    const after = (state: number) => readStreams(parser, gemini.receiving([snapshot('Ours', state), [content(later)]]));

    expect(after(1)).toMatchObject({ status: 'streaming', text: 'Ours' });
    expect(after(2)).toMatchObject({ status: 'finished', text: 'Ours' });
  });

  test('an image is read from protobuf too', () => {
    const media = sparse({ 7: [new Repeated([[sparse({ 3: sparse({ 3: 'https://lh3.example/a' }) })]])] });

    expect(read(gemini.channelTurn('Hi', snapshot('A cat', 2, { 12: media }), 'base64')).images).toEqual([
      'https://lh3.example/a',
    ]);
  });

  test.each([
    [[[[8, 'Quota']]], 'limited'],
    [[[{ error: { code: 429, message: 'Quota' } }]], 'limited'],
    [[[[16, 'Quota']]], 'failed'],
  ])('the error %j is %s', (status, ending) => {
    expect(readStreams(parser, gemini.receiving([{ __sm__: { status } }]))).toMatchObject({
      status: ending,
      error: 'Quota',
    });
  });

  test('a stream that ends before its answer is left to the page', () => {
    expect(read(gemini.channelTurn('Hi', snapshot('Ye', 1))).status).toBe('unrecognised');
  });
});

describe('AI Studio', () => {
  const readRoot = (...root: unknown[]) => read(studio.turn('Hi', root));
  const said = (text: string, more = {}) => studio.frame([[null, text]], more);

  test('the send is the last turn, and counting its tokens is none', () => {
    const counting = post(studio.url('CountTokens'), studio.request('Hi'));

    expect(sendOf(studio.turn('Hi', []))).toMatchObject({
      text: 'Hi',
      served: { model: 'gemini-3.5-flash', effort: 'high' },
    });
    expect(sendOf({ site: 'aistudio', outgoing: counting })).toBeNull();
  });

  test.each([
    [null, 'streaming'],
    [2, 'cut_off'],
    ...[3, 4, 7, 8, 9, 11, 14].map((reason) => [reason, 'refused']),
    [5, 'failed'],
    [99, 'unrecognised'],
  ])('the finish reason %s is %s', (reason, status) => {
    expect(readRoot([said('Yes', { 1: reason })]).status).toBe(status);
  });

  test('text that moves to another field in mid-answer is not trusted', () => {
    expect(readRoot([said('Ye'), studio.frame([[{ 21: 's' }]], { 1: 1 })]).status).toBe('unrecognised');
  });

  test('an error may come in place of the frames, or after them', () => {
    expect(readRoot(null, [8, 'Quota', [['type', [1]]]])).toMatchObject({ status: 'limited', error: 'Quota' });
    expect(readRoot([said('Ye')], [13, 'Internal'])).toMatchObject({ status: 'failed', text: 'Ye' });
  });

  test('code and thinking are left out, and images and sources are kept', () => {
    const parts = [
      sparse({ 7: [1, 'print(1)'] }),
      sparse({ 8: [1, '1'] }),
      sparse({ 2: ['image/png', 'AAAA'], 12: true }),
      [null, 'Hmm', { 13: true }],
      sparse({ 2: ['image/png', 'BBBB'] }),
    ];
    const grounding = [
      null,
      [[['https://a.example/', 'A']], [['https://b.example/', 'B']]],
      [[[0, 0, 6, 'Café.'], [1]]],
    ];

    expect(readRoot([studio.frame(parts), said('Café. Yes.', { 1: 1, 7: grounding })])).toMatchObject({
      text: 'Café. Yes.',
      images: ['data:image/png;base64,BBBB'],
      citations: [
        { url: 'https://b.example/', title: 'B', at: 5 },
        { url: 'https://a.example/', title: 'A', at: null },
      ],
    });
  });

  test('a saved prompt gives our answer without its thinking', () => {
    const turn = (text: string, role: string, more = {}) => sparse({ 0: text, 8: role, ...more });
    const turns = [
      turn('Ours', 'user'),
      turn('Hmm', 'model', { 19: 1 }),
      turn('Yes', 'model', { 16: 1 }),
      turn('Later', 'user'),
      turn('No', 'model'),
    ];
    const reply = otherReply('POST', studio.url('ResolveDriveResource'), JSON.stringify([sparse({ 13: [turns] })]));

    expect(readStreams(storedParser('aistudio', 'Ours'), reply)).toMatchObject({ status: 'finished', text: 'Yes' });
    expect(readStreams(storedParser('aistudio', 'Later'), reply).status).toBe('streaming');
  });
});
