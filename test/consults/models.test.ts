import { describe, expect } from 'vitest';
import type { Conditions } from '../../src/simulator/conditions.ts';
import { RESET_NOTE, defaultPicker, type Offer } from '../../src/simulator/model-offers.ts';
import { keys } from '../../src/store/keys.ts';
import { isFullRun, test } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';

const offer = (label: string, slug: string): Offer => ({ label, slug, version: '', tiers: [0, 1, 2] });
const sent = (world: World, prompt: string) => world.sends(prompt).map(({ model, effort }) => [model, effort]);

/** A page that loads just after the last test's round would be taken to show that round's choice. */
async function given(world: World, conditions: Partial<Conditions>) {
  for (const key of await world.redis().keys('*:displaced-choice:*')) await world.redis().del(key);
  world.site.set(conditions);
}

const pickers: Partial<Conditions>[] = [
  { picker: 'P3', skin: 'classic' },
  { picker: 'P4', skin: 'classic', locale: 'de' },
  { picker: 'P5', skin: 'classic' },
  { picker: 'P6', skin: 'shell' },
];
const choices = [
  [{ model: 'latest', effort: 'pro' }, ['gpt-6-pro', undefined]],
  [{ effort: 'high' }, ['gpt-5-6-thinking', 'extended']],
  [{ model: 'gpt-5.6-sol', reasoning: 'Heavy Reasoning' }, ['gpt-5-6-thinking', 'max']],
  [{ model: 'gpt-5.5', effort: 'instant' }, ['gpt-5-5', undefined]],
] as const;

describe.for(pickers.map((conditions, index) => ({ ...conditions, index })))(
  'picker $picker',
  ({ index, ...picker }) => {
    test.for(isFullRun ? [choices[index]!, choices[(index + 2) % 4]!] : [choices[index]!])(
      'sends exactly what was asked for, and is put back: %j',
      async ([asked, request], { world, prompt }) => {
        await given(world, picker);

        const round = await world.ended(await world.ask(prompt, asked));

        expect(round).toMatchObject({ state: 'captured', model: { observed: request[0] } });
        expect(round.effort.observed).toBe(round.effort.requested);
        expect(sent(world, prompt)).toEqual([request]);
        await expect.poll(() => world.site.conditions.selected).toEqual(defaultPicker.selected);
      },
    );
  },
);

test('a follow-up keeps the choice, and plain rounds beside it do not get it', async ({ world, prompt }) => {
  await given(world, {});
  const { json } = await world.surf(['ask', prompt, '--model', 'gpt-6-astra', '--effort', 'pro', '--detach', '--json']);
  const plain = await world.ask(`Plain ${prompt}`);
  const child = await world.call('follow', { id: json.id, prompt: `More ${prompt}` });

  await Promise.all([world.ended(child.id), world.ended(plain)]);

  expect([prompt, `More ${prompt}`, `Plain ${prompt}`].flatMap((one) => sent(world, one))).toEqual([
    ['gpt-6-pro', undefined],
    ['gpt-6-pro', undefined],
    ['gpt-5-6-thinking', 'standard'],
  ]);
});

test('a selection that we do not know is left alone, and its label noted', async ({ world, prompt }) => {
  const offers: Offer[] = [{ label: 'GPT-9 Nova', version: '9', slug: 'gpt-9', tiers: [4] }, ...defaultPicker.offers];
  await given(world, { offers, selected: { model: 'GPT-9 Nova', tier: 4 } });

  expect(await world.ended(await world.ask(prompt))).toMatchObject({
    state: 'captured',
    model: { requested: null, observed: 'gpt-9-pro' },
    picker: { label: '9 Pro' },
  });
});

type Refusal = [name: string, conditions: Partial<Conditions>, asked: object, code: string, says: string];
const FAILED = 'model_verification_failed';
const twins = [offer('GPT-5.6 Sol', 'gpt-5-6'), offer('GPT-5.5 Instant', 'a'), offer('GPT-5.5 Thinking', 'b')];
const refusals: Refusal[] = [
  ['an ambiguous name', { offers: twins }, { model: 'gpt-5.5' }, FAILED, 'GPT-5.5 Instant, GPT-5.5 Thinking'],
  ['a stop that is used up', { usedUp: 4 }, { effort: 'pro' }, 'quota_exhausted', RESET_NOTE],
  ['a picker with no labels', { pickerFault: 'blank' }, { effort: 'high' }, FAILED, 'cannot be read'],
  ['an unknown name', {}, { model: 'gpt-7' }, FAILED, 'Latest, GPT-5.6 Sol, GPT-5.5'],
  ['a row that is used up', { picker: 'P3', usedUp: 4 }, { effort: 'pro' }, 'quota_exhausted', RESET_NOTE],
  ['an effort that the model lacks', {}, { model: 'gpt-5.5', effort: 'pro' }, FAILED, 'instant, medium, high'],
  ['a version that is not shown', {}, { model: 'gpt-6-astra', effort: 'high' }, FAILED, 'no version 6'],
  ['a click that is ignored', { pickerFault: 'deaf' }, { model: 'gpt-5.5' }, FAILED, 'shows GPT-5.6 Sol'],
  ['a slider that is stuck', { pickerFault: 'deaf' }, { effort: 'pro' }, FAILED, 'does not move'],
  ['no picker', { pickerFault: 'absent' }, { effort: 'pro' }, FAILED, 'no model picker'],
];

test.for(isFullRun ? refusals : refusals.slice(0, 3))(
  'nothing is sent with %s',
  async ([, conditions, asked, code, says], { world, prompt }) => {
    await given(world, conditions);

    expect(await world.ended(await world.ask(prompt, asked))).toMatchObject({
      sent: 'no',
      model: { observed: null },
      error: { code, message: expect.stringContaining(says) },
    });
    expect(sent(world, prompt)).toEqual([]);
    await expect.poll(() => world.site.conditions.selected).toEqual(defaultPicker.selected);
  },
);

test.for(isFullRun ? (['request', 'answer'] as const) : (['answer'] as const))(
  'a downgrade of the %s is no success, and its text is kept',
  async (downgrade, { world, prompt }) => {
    await given(world, { downgrade });

    expect(await world.ended(await world.ask(prompt, { effort: 'pro' }))).toMatchObject({
      sent: 'yes',
      effort: { requested: 'pro' },
      model: { observed: 'gpt-5-5-mini' },
      error: { code: FAILED },
      partial_response: `You said: ${prompt}`,
    });
    expect(sent(world, prompt)).toHaveLength(1);
  },
);

test.runIf(isFullRun)('a picker that comes 5 s late is waited for', async ({ world, prompt }) => {
  await given(world, { pickerMs: 5000 });
  await world.ended(await world.ask(prompt, { effort: 'high' }));
  expect(sent(world, prompt)).toEqual([['gpt-5-6-thinking', 'extended']]);
});

test.runIf(isFullRun)('a worker that dies with the picker moved has it put back', async ({ world, prompt }) => {
  await given(world, {});
  const hasDied = world.sabotage('after:compose');

  expect((await world.ended(await world.ask(prompt, { effort: 'pro' }))).state).toBe('captured');

  expect([hasDied(), sent(world, prompt)]).toEqual([true, [['gpt-5-6-pro', undefined]]]);
  await expect.poll(() => world.site.conditions.selected).toEqual(defaultPicker.selected);
});

test.for([
  ['Pro is put back', 4, ['gpt-5-6-thinking', 'standard'], 1],
  ["any other choice is the person's", 2, ['gpt-5-6-thinking', 'extended'], 2],
] as const)('long after the picker was left moved, %s', async ([, tier, request, ending], { world, prompt }) => {
  await given(world, { selected: { ...defaultPicker.selected, tier } });
  const { profile } = await world.ended(await world.ask(`First ${prompt}`));
  const displaced = { usual: { model: defaultPicker.selected.model, effort: 'medium' }, isPutBack: false, until: 1 };
  await world.redis().set(keys.displacedChoice(`${profile}/chatgpt`), JSON.stringify(displaced));

  await world.ended(await world.ask(prompt));

  expect(sent(world, prompt)).toEqual([request]);
  await expect.poll(() => world.site.conditions.selected.tier).toBe(ending);
});

test('surf models lists what the account offers, and changes nothing', async ({ world }) => {
  await given(world, { usedUp: 4 });

  const { json } = await world.surf(['models', '--json']);

  expect(json.models.map(({ name }: { name: string }) => name)).toEqual(['Latest', 'GPT-5.6 Sol', 'GPT-5.5']);
  expect(json.efforts).toMatchObject([
    { name: 'instant' },
    { name: 'medium', selected: true },
    { name: 'high', selected: false },
    { name: 'xhigh', label: 'Extra High', available: true },
    { name: 'pro', available: false },
  ]);
  await expect.poll(() => world.site.conditions.selected).toEqual(defaultPicker.selected);
});
