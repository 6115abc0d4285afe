import { describe, expect, test } from 'vitest';
import { providerNamed } from '../../src/providers/index.ts';
import { readSend } from '../../src/providers/wire/reader.ts';

const chatgpt = providerNamed('chatgpt');

const ID = '6a0097ff-e7e0-83ea-93c2-3a6b88e2a67f';
const PROJECT = `/g/g-p-${'a'.repeat(32)}-notes`;
const at = (address: string) => new URL(address, 'https://chatgpt.com');

describe('addresses', () => {
  test.for([
    [`/c/${ID}`, `/c/${ID}`],
    [`/c/${ID}?q=send+me#top`, `/c/${ID}`],
    [`https://chat.openai.com/c/${ID}`, `/c/${ID}`],
    [`${PROJECT}/c/${ID}`, `${PROJECT}/c/${ID}`],
  ])('%s names a conversation', ([address, path]) => {
    expect(chatgpt.conversationAt(at(address!))).toEqual({ id: ID, url: `https://chatgpt.com${path}` });
    expect(chatgpt.owns(at(address!))).toBe(true);
  });

  test.for([
    `/c/WEB:${ID}`,
    `/c/WEB%3A${ID}`,
    `/c/local-chatgpt%3A${ID}`,
    `/share/${ID}`,
    '/?q=sends+by+itself',
    '/?temporary-chat=true',
    `http://chatgpt.com/c/${ID}`,
    `https://chatgpt.com.example.test/c/${ID}`,
  ])('%s is no conversation, and no place to start', (address) => {
    expect([chatgpt.conversationAt(at(address)), chatgpt.owns(at(address))]).toEqual([null, false]);
  });

  test.for(['/', `${PROJECT}/project`, '/g/g-abc123-helper'])('%s starts a new chat', (address) => {
    expect([chatgpt.conversationAt(at(address)), chatgpt.owns(at(address))]).toEqual([null, true]);
  });

  test('only a lasting id from the stream becomes an address', () => {
    const ids = [ID, `WEB:${ID}`, `local-chatgpt:${ID}`, `../c/${ID}`, ''];

    expect(ids.filter((id) => chatgpt.conversationWithId(id))).toEqual([ID]);
  });

  test('login pages are told from pages that only begin alike', () => {
    const logins = ['https://auth.openai.com/x', '/auth/login', '/login', '/log-in'];

    expect([...logins, '/', '/authors'].filter((address) => chatgpt.isLoginPage(at(address)))).toEqual(logins);
  });
});

test('citations are taken out of an answer, and nothing else is', () => {
  const source = '\uE203So.\uE204\uE200cite\uE202turn0search2\uE202turn0news1\uE201 I cite \uE0A0.';

  expect(chatgpt.cleanAnswer(`${source}\uE200filecite\uE202turn0file0\uE201\n`)).toBe('So. I cite \uE0A0.\n');
});

describe('a send request', () => {
  const url = 'https://chatgpt.com/backend-api/f/conversation';
  const body = (parts: unknown, rest = {}) => JSON.stringify({ messages: [{ id: 'm', content: { parts } }], ...rest });
  const read = (request: typeof send) =>
    readSend(chatgpt.wire, { ...request, via: 'http', body: Buffer.from(request.body) });
  const send = { method: 'POST', url, body: body(['Hello']) };

  test('gives its message, and its conversation if it has one', () => {
    const withFile = body([{ asset_pointer: 'file' }, 'Hello'], { conversation_id: ID });

    expect(read(send)).toEqual({
      messageId: 'm',
      answerId: null,
      text: 'Hello',
      conversationId: null,
      served: { model: null, effort: null },
      files: [],
    });
    expect(read({ ...send, body: withFile })).toMatchObject({ text: 'Hello', conversationId: ID });
  });

  test.for([
    { url: `${url}/prepare` },
    { url: `${url}/resume` },
    { method: 'GET' },
    { body: 'not JSON' },
    { body: 'null' },
    { body: '{"messages":[null]}' },
    { body: body('Hello') },
  ])('is not recognised with %j', (difference) => {
    expect(read({ ...send, ...difference })).toBeNull();
  });

  test.for([
    [400, "You've reached the maximum length for this conversation, but you can keep talking", 'conversation_full'],
    [400, 'The message you submitted was too long, please edit it and resubmit.', 'prompt_rejected'],
    [413, '', 'prompt_rejected'],
    [429, '{"detail":{"clears_in":60}}', 'rate_limited'],
    [401, '', 'signed_out'],
    [403, 'Unusual activity has been detected from your device.', 'human_check'],
    [400, 'Something new', undefined],
  ] as const)('refused with %i "%s" means %s', ([status, reply, code]) => {
    expect(chatgpt.wire.explainRejection(status, reply)?.code).toBe(code);
  });
});

describe("whether our turn is still the conversation's last", () => {
  type Node = [id: string, parent: string | null, role: string, text: string];
  const ours: Node[] = [
    ['root', null, 'system', ''],
    ['asked', 'root', 'user', 'Name a prime. <<<END:abc>>>'],
    ['answered', 'asked', 'assistant', 'Seven.'],
  ];

  function isLast(nodes: Node[], more = {}) {
    const mapping = nodes.map(([id, parent, role, text]) => [
      id,
      { parent, message: { id, author: { role }, content: { parts: [text] } } },
    ]);
    const tree = { current_node: nodes.at(-1)![0], mapping: Object.fromEntries(mapping), ...more };
    return chatgpt.products.isLastTurn!(async () => tree, ID, 'abc');
  }

  test('it is while nothing has happened', async () => expect(await isLast(ours)).toBe(true));

  test.for<[string, Node]>([
    ['a later message', ['later', 'answered', 'user', 'And another.']],
    ['a second answer', ['again', 'asked', 'assistant', 'Eleven.']],
    ['an edit of the prompt', ['edited', 'root', 'user', 'Name two primes. <<<END:abc>>>']],
  ])('it is not after %s', async ([, node]) => expect(await isLast([...ours, node])).toBe(false));

  test('it is not once archived, or if the site does not say', async () => {
    expect(await isLast(ours, { is_archived: true })).toBe(false);
    expect(await chatgpt.products.isLastTurn!(async () => undefined, ID, 'abc')).toBe(false);
  });
});
