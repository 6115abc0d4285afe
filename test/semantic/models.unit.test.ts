import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import type { Identity } from '../../src/contract/protocol.ts';
import { chooseModel, namedModel } from '../../src/semantic/models/index.ts';
import { labelProbabilities } from '../../src/semantic/models/logprobs.ts';
import { KEYS, startModelStandIn, type Answer } from '../support/model-stand-in.ts';

const models = await startModelStandIn();
const home = mkdtempSync(join(tmpdir(), 'surf-models-'));
const sharedFolder = join(models.addresses.XDG_CONFIG_HOME, 'typesafe');
afterEach(() =>
  [sharedFolder, join(home, 'config.json')].forEach((path) => rmSync(path, { recursive: true, force: true })),
);
afterAll(async () => {
  await models.close();
  rmSync(home, { recursive: true });
});

const asker = (settings?: Record<string, string>, more?: Partial<Identity>) => ({
  caller: { via: 'cli' as const, settings, ...more },
  paths: { home },
});
const request = {
  state: { title: 'Settings' },
  questions: {
    target: { instructions: 'Which saves?', choices: { e3: 'button | Save', e30: 'link | Help', none: null } },
  },
};
async function decide(name: string, settings = {}, signal = new AbortController().signal, asked: any = request) {
  return (await chooseModel(asker({ ...models.env(), ...settings }), name))!.decide(asked, signal);
}
function shareKey() {
  mkdirSync(sharedFolder);
  writeFileSync(join(sharedFolder, 'credentials.json'), JSON.stringify({ version: 1, apiKey: KEYS.typesafe }));
}

describe('choosing', () => {
  test("no model is chosen by another program's key file, by Cloudflare's keys or by a server's address", async () => {
    shareKey();
    const { TYPESAFE_API_KEY: _, ...others } = models.env();
    expect(await chooseModel(asker(others))).toBeUndefined();
    models.answer({ picks: { target: 'e3' } });
    const named = await chooseModel(asker(others), 'jev-1.13.0');
    expect((await named!.decide(request, new AbortController().signal)).decisions.target.label).toBe('e3');
  });

  test("TypeSafe's key chooses its model for semantic commands only", async () => {
    expect(await chooseModel(asker(models.env()))).toMatchObject({ provider: 'typesafe', model: 'jev-1.13.0' });
    expect(await namedModel(asker(models.env()))).toBeUndefined();
  });

  test('the flag wins over the variable, which wins over config.json', async () => {
    writeFileSync(join(home, 'config.json'), JSON.stringify(models.env('local')));
    expect(await chooseModel(asker())).toMatchObject({ provider: 'openai-compatible', model: 'local' });
    const caller = asker({ SURF_SEMANTIC_MODEL: 'clef' });
    expect(await chooseModel(caller)).toMatchObject({ provider: 'cloudflare', model: 'clef', takesImages: true });
    expect(await chooseModel(caller, 'clef-flash')).toMatchObject({ model: 'clef-flash' });
    expect(await chooseModel(caller, 'keyless')).toBeUndefined();
  });

  test('a remote caller can name a model, but no address', async () => {
    const remote = asker(models.env('local'), { credential: { label: 'laptop', scope: 'full' } });
    await expect(chooseModel(remote)).rejects.toThrow('There is no model "local"');
  });

  test.for(['read', 'rounds'] as const)("a caller with the scope %s never spends the owner's key", async (scope) => {
    writeFileSync(join(home, 'config.json'), JSON.stringify(models.env('clef')));
    const caller = asker(undefined, { via: 'http', credential: { label: 'guest', scope } });
    for (const choose of [chooseModel, namedModel]) {
      expect([await choose(caller), await choose(caller, 'keyless')]).toEqual([undefined, undefined]);
      await expect(choose(caller, 'clef')).rejects.toMatchObject({ code: 'out_of_scope' });
    }
  });

  test.each([
    ['jev-1.13.0', {}, 'provider_not_configured'],
    ['jev-1.13.0', { TYPESAFE_API_KEY: 'two\nlines' }, 'provider_not_configured'],
    ['jev-1.13.0', { TYPESAFE_API_KEY: 'k', TYPESAFE_BASE_URL: 'localhost:1' }, 'bad_setting'],
    ['clef', { CLOUDFLARE_API_TOKEN: 'k' }, 'provider_not_configured'],
    ['clef', { CLOUDFLARE_API_TOKEN: 'k', CLOUDFLARE_ACCOUNT_ID: '../other' }, 'provider_not_configured'],
    ['clef-flsh', { SURF_OPENAI_BASE_URL: '' }, 'semantic_invalid_request'],
  ])('%s with %j is refused as %s', async (name, settings, code) => {
    await expect(chooseModel(asker({ ...models.addresses, ...settings }), name)).rejects.toMatchObject({ code });
  });
});

describe.each(['jev-1.13.0', 'clef', 'local'])('%s', (name) => {
  test('is sent the questions, and its decision is read', async () => {
    models.answer({ picks: { target: ['e3', 0.9] } });
    const reply = await decide(name);
    expect(models.calls).toMatchObject([{ model: name, ...request }]);
    expect(reply).toMatchObject({ hasRealProbabilities: true, usage: { inputTokens: 90 } });
    const probabilities = { e3: expect.closeTo(0.9), e30: expect.closeTo(0.05), none: expect.closeTo(0.05) };
    expect(reply.decisions.target).toMatchObject({ label: 'e3', probability: expect.closeTo(0.9), probabilities });
  });

  test.each<[Answer, string]>([
    [{ status: 403 }, 'authentication'],
    [{ status: 400 }, 'invalid_request'],
    [{ status: 422 }, 'invalid_request'],
    [{ status: 429 }, 'rate_limited'],
    [{ status: 503 }, 'unavailable'],
    [{ status: 402 }, 'error'],
    [{ status: 307, headers: { location: `${models.origin}/typesafe/v1/systemone` } }, 'error'],
    ['disconnect', 'unavailable'],
    ['nonsense', 'invalid_response'],
    [{ picks: { target: 'e99' } }, 'invalid_response'],
    [{ picks: { target: 'constructor' } }, 'invalid_response'],
  ])('%j is provider_%s, after one call', async (answer, code) => {
    models.answer(answer);
    await expect(decide(name)).rejects.toMatchObject({ code: `provider_${code}` });
    expect(models.calls).toHaveLength(1);
  });

  test('a call that hangs ends at its time limit, or when the caller goes', async () => {
    const caller = new AbortController();
    models.answer(() => (caller.abort(), 'hang'));
    await expect(decide(name, {}, caller.signal)).rejects.toMatchObject({ code: 'provider_cancelled' });
    await expect(decide(name, { SURF_SEMANTIC_TIMEOUT_SECONDS: '0.1' })).rejects.toMatchObject({
      code: 'provider_timeout',
    });
  });

  test('a key that the server repeats is not shown', async () => {
    const keys = { TYPESAFE_API_KEY: 'mistake', CLOUDFLARE_API_TOKEN: 'mistake', SURF_OPENAI_API_KEY: 'mistake' };
    await expect(decide(name, keys)).rejects.toThrow(`${name} refused with status 401: Wrong key: [redacted]`);
  });
});

const answer = (choice: string, probabilities: object) => ({ type: 'choice', choice, confidence: 1, probabilities });
const good = answer('e3', { e3: 0.9, e30: 0.05, none: 0.05 });
test.each([
  ['no answer', {}],
  ['an extra answer', { target: good, other: good }],
  ['a missing label', { target: answer('e3', { e3: 0.9, none: 0.1 }) }],
  ['a wrong sum', { target: answer('e3', { e3: 0.9, e30: 0.07, none: 0.05 }) }],
  ['a negative share', { target: answer('e3', { e3: 1, e30: 0.1, none: -0.1 }) }],
  ['a pick that is not the maximum', { target: { ...good, choice: 'none' } }],
])('a hosted reply with %s is invalid', async (_, answers) => {
  models.answer({ body: { answers, usage: { input_tokens: 1, output_tokens: 0 } } });
  await expect(decide('jev-1.13.0')).rejects.toMatchObject({ code: 'provider_invalid_response' });
});

test('images reach the models that see, and a request beyond the limits reaches none', async () => {
  const png = Buffer.from('not really a PNG');
  models.answer({ picks: {} });
  for (const name of ['clef', 'local']) await decide(name, {}, undefined, { ...request, images: [png] });
  const single = { state: {}, questions: { target: { instructions: '', choices: { none: null } } } };
  for (const asked of [{ ...request, images: [png] }, single, { state: {}, questions: {} }])
    await expect(decide('jev-1.13.0', {}, undefined, asked)).rejects.toMatchObject({
      code: 'semantic_invalid_request',
    });
  expect(models.calls.map(({ images }) => images)).toEqual([[png], [png]]);
});

describe('an OpenAI-compatible server', () => {
  test.each<[string, Answer, Answer?]>([
    ['sends no logprobs', { picks: { target: 'e3' }, logprobs: false }],
    ['reports only its certain pick', { picks: { target: ['e3', 1] } }],
    ['thinks aloud and fences its JSON', { text: '<think>{"target":"none"}?</think>\n```json\n{"target": "e3"}\n```' }],
    ['refuses logprobs', { status: 400, message: 'Unknown name "logprobs"' }, { text: '{"target":"e3"}' }],
  ])('that %s has no real probabilities', async (_, first, second = first) => {
    models.answer(first, second);
    expect(await decide('local')).toMatchObject({
      hasRealProbabilities: false,
      decisions: { target: { label: 'e3' } },
    });
    expect(models.calls.at(-1)!.raw.includes('logprobs')).toBe(first === second);
  });

  const token = (written: string, candidates: Record<string, number> = { [written]: 1 }) => ({
    token: written,
    logprob: Math.log(candidates[written]!),
    top_logprobs: Object.entries(candidates).map(([one, p]) => ({ token: one, logprob: Math.log(p) })),
  });

  test('a label of several tokens has the product of theirs, and shares it with a longer label', () => {
    const tokens = [
      token('{"target":'),
      token(' "e', { ' "e': 0.8, ' "no': 0.2 }),
      token('3'),
      token('"}', { '"}': 0.5, '"\n': 0.25, '0': 0.25 }),
    ];
    expect(labelProbabilities(tokens, 'target', 'e3', ['e3', 'e30', 'none'])).toEqual({
      e3: expect.closeTo(0.6),
      e30: expect.closeTo(0.2),
      none: expect.closeTo(0.2),
    });
  });

  test('a model that was forced to a label does not look sure of it', () => {
    const tokens = [token('{"q":"'), token('yes', { Sorry: 0.98, yes: 0.02 }), token('"}')];
    expect(labelProbabilities(tokens, 'q', 'yes', ['yes', 'no'])!.yes).toBeCloseTo(0.51);
  });

  test('probabilities sum to 1 wherever the tokens are cut', () => {
    const text = '{"a": "e3", "q": "click:e3"}';
    const cuts = fc.uniqueArray(fc.integer({ min: 1, max: text.length - 1 }));
    const other = fc.constantFrom('"', '0"', 'stop', 'click', '');
    const property = fc.property(cuts, other, fc.double({ min: 0.05, max: 0.95, noNaN: true }), (at, rival, p) => {
      const edges = [0, ...at.toSorted((one, two) => one - two), text.length];
      const pieces = edges.slice(1).map((end, index) => text.slice(edges[index], end));
      const tokens = pieces.map((piece) => token(piece, { '?': (1 - p) / 2, [rival]: (1 - p) / 2, [piece]: p }));
      const shares = Object.values(labelProbabilities(tokens, 'q', 'click:e3', ['click:e3', 'click:e30', 'stop'])!);
      expect(shares.reduce((sum, share) => sum + share)).toBeCloseTo(1);
      expect(Math.min(...shares)).toBeGreaterThanOrEqual(0);
    });
    fc.assert(property, { seed: 1 });
  });
});
