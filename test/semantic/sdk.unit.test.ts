import { AuthenticationError, choice, RateLimitError, TypeSafeClient } from '@typesafe-ai/sdk';
import { afterAll, expect, test } from 'vitest';
import { chooseModel } from '../../src/semantic/models/index.ts';
import { KEYS, startModelStandIn } from '../support/model-stand-in.ts';

// TypeSafe's own client checks the stand-in, against which all other tests check surf.

const models = await startModelStandIn();
afterAll(models.close);

const state = { title: 'Settings' };
const [instructions, choices] = ['Which saves?', { e3: 'button | Save', none: null }];
const askWithSdk = (apiKey = KEYS.typesafe) =>
  new TypeSafeClient({ apiKey, baseURL: models.addresses.TYPESAFE_BASE_URL, retry: { maxRetries: 0 } }).systemOne({
    model: 'jev-1.13.0',
    state,
    questions: { target: choice(instructions, choices) },
  });

test('surf sends what the SDK sends, and reads the same answer', async () => {
  models.answer({ picks: { target: ['e3', 0.9] } });
  const asker = {
    caller: { via: 'cli', settings: models.env() },
    paths: { home: models.addresses.XDG_CONFIG_HOME },
  } as const;

  const { answers } = await askWithSdk();
  const model = await chooseModel(asker);
  const { decisions } = await model!.decide(
    { state, questions: { target: { instructions, choices } } },
    new AbortController().signal,
  );

  const [theirs, ours] = models.calls.map(({ raw }) => JSON.parse(raw));
  expect(ours).toEqual(theirs);
  const { choice: label, probabilities, confidence } = answers.target;
  expect(decisions.target).toEqual({ label, probability: 0.9, probabilities, confidence });
});

test("the SDK takes the stand-in's refusals for TypeSafe's", async () => {
  models.answer({ status: 429, message: 'Slow down.' });
  await expect(askWithSdk('wrong')).rejects.toBeInstanceOf(AuthenticationError);
  await expect(askWithSdk()).rejects.toSatisfy(
    (error) => error instanceof RateLimitError && /Slow down/.test(error.message),
  );
});
