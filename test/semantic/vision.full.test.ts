import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Tab } from '../browser/support.ts';
import type { ModelCall, ModelStandIn } from '../support/model-stand-in.ts';
import { BUTTON_PAGE, CANVAS_PAGE, failures, isCheck, limitFor, pixelsOf, seesRed, test } from './model-fixtures.ts';

const click = async (tab: Tab, models: ModelStandIn, flags = '', env = {}) =>
  (await tab.surf(`vision-click "the red pin" ${flags} --json`, { env: { ...models.env('clef'), ...env } })).json;

test.for([
  ['--double', 523, 287],
  ['--clip 400 200 200 150', 523, 287],
  ['--clip 400,200,9000,9000', 523, 287],
  ['--region left-panel', 8, 8],
  ['--region top-bar --prepare-stable', 690, 40],
  ['--viewport 390x844', 380, 390],
] as const)('vision-click %s hits its target', async ([flags, x, y], { open, models }) => {
  const tab = await open(CANVAS_PAGE);
  await tab.evaluate(`draw(${x}, ${y})`);
  models.answer(seesRed);
  expect((await click(tab, models, flags)).error).toBeUndefined();
  const [type, , atX, atY] = (await tab.record()).at(-1);
  expect(type).toBe(flags === '--double' ? 'dblclick' : 'click');
  expect(Math.max(Math.abs(atX - x), Math.abs(atY - y))).toBeLessThanOrEqual(7);
});

test('it hits on a dense screen, on a page that is scrolled', async ({ open, models }) => {
  const tab = await open(`${CANVAS_PAGE}<p style="height:3000px">`);
  await tab.call('emulate.viewport', { width: 800, height: 600, scale: 2 });
  await tab.evaluate('scrollTo(0, 200)');
  models.answer(seesRed);
  await click(tab, models);
  const [[, , x, y]] = await tab.record();
  expect(Math.max(Math.abs(x - 523), Math.abs(y - 87))).toBeLessThanOrEqual(7);
});

test('nothing is clicked when the model fails, is missing, or the flags are wrong', async ({ open, models }) => {
  const tab = await open(CANVAS_PAGE);
  for (const model of ['clef', 'local'])
    for (const [answer, code] of failures) {
      models.answer(answer);
      expect(await click(tab, models, `--model ${model}`, limitFor(answer))).toMatchObject({ error: { code } });
    }
  models.answer(seesRed);
  for (const [flags, code] of [
    ['--model jev-1.13.0', 'provider_not_configured'],
    ['--model keyless', 'provider_not_configured'],
    ['--clip 1 2 3', 'bad_usage'],
    ['--clip 9000 0 10 10', 'bad_usage'],
    ['--bundle missing.json', 'input_unreadable'],
    ['--allow-ref e9999', 'stale_identity'],
  ])
    expect(await click(tab, models, flags), flags).toMatchObject({ error: { code } });
  expect([models.calls, await tab.record()]).toEqual([[], []]);
});

test('a target that is absent, doubtful, in two places or not confirmed is not clicked', async ({ open, models }) => {
  const tab = await open(CANVAS_PAGE);
  const doubts = (call: ModelCall) => ({
    picks: { answer: [seesRed(call).picks.answer as string, 0.6] as [string, number] },
  });
  const codeOf = async (flags = '') => (await click(tab, models, flags)).error?.code;

  models.answer(seesRed);
  expect(await codeOf('--region left-panel')).toBe('target_not_found');
  models.answer((call) => (isCheck(call) ? doubts(call) : seesRed(call)));
  expect(await codeOf('--verify-before-click')).toBe('target_not_found');
  models.answer(({ questions }) => {
    const probabilities = {
      ...Object.fromEntries(Object.keys(questions.answer!.choices).map((label) => [label, 0])),
      A1: 0.55,
      G5: 0.45,
    };
    const answers = { answer: { type: 'choice', choice: 'A1', confidence: 0.5, probabilities } };
    return { body: { success: true, result: { answers, usage: { input_tokens: 1, output_tokens: 0 } } } };
  });
  expect(await codeOf('--verify-before-click')).toBe('ambiguous_target');
  models.answer(doubts, seesRed);
  expect(await codeOf()).toBe('low_confidence');
  expect(await tab.record()).toEqual([]);

  models.answer(doubts, seesRed);
  expect(await codeOf('--verify-before-click')).toBeUndefined();
  expect(await tab.record()).toHaveLength(1);
});

test.for([
  'draw(100, 100)',
  'scrollTo(0, 3)',
  `history.pushState(0, '', 'other')`,
  `document.body.insertAdjacentHTML('beforeend', '<a href=#buy style="position:fixed;inset:0"></a>')`,
])('nothing is clicked if the page does %s while the model looks', async (change, { open, models }) => {
  const tab = await open(`${CANVAS_PAGE}<p style="height:3000px">`);
  models.answer(async (call) => (isCheck(call) && (await tab.evaluate(change)), seesRed(call)));
  expect((await click(tab, models)).error).toMatchObject({
    code: 'stale_identity',
    details: { errorCode: 'COMPUTER_OBSERVATION_STALE' },
  });
  expect(await tab.record()).toEqual([]);
});

test('a model with no real probabilities clicks only within --allow-ref', async ({ open, models }) => {
  const tab = await open(`${CANVAS_PAGE}<button id=other>Other</button>`);
  const [map, other] = [
    await tab.call('element.ref', { selector: '#map' }),
    await tab.call('element.ref', { selector: '#other' }),
  ];
  models.answer((call) => ({ ...seesRed(call), logprobs: false }));

  const { error } = await click(tab, models, '--model local --verify-before-click');
  expect(error).toMatchObject({ code: 'low_confidence', hint: expect.stringContaining(`--allow-ref ${map.ref}`) });
  expect((await click(tab, models, `--model local --allow-ref ${other.ref}`)).error.message).toContain('outside');
  expect(await tab.record()).toEqual([]);
  expect(await click(tab, models, `--model local --allow-ref ${map.ref}`)).toMatchObject({ confidence: null });
  expect(await tab.record()).toHaveLength(1);
});

test.for([
  ['', `history.pushState(0, '', 'other')`, 'STALE'],
  ['', `send.replaceWith(send.cloneNode(true))`, 'STALE'],
  ['', `send.style.left = '310px'`, 'STALE'],
  ['<a href=#more style="position:absolute;left:290px;top:190px;width:120px;height:60px"></a>', '', 'AMBIGUOUS'],
])('a bundle of %j, after %j, is %s', async ([more, change, word], { open, models, world }) => {
  const tab = await open(BUTTON_PAGE + more);
  writeFileSync(join(world.folder, 'bundle.json'), JSON.stringify(await tab.call('observe-bundle', { boxes: true })));
  await tab.evaluate(change!);
  models.answer(seesRed);
  expect((await click(tab, models, '--bundle bundle.json')).error.details.errorCode).toContain(word);
  expect(await tab.record()).toEqual([]);
});

test("a bundle of another tab is stale, and a canvas is not clicked by its ref or a neighbour's", async ({
  open,
  models,
  world,
}) => {
  const near = '<button style="position:absolute;left:535px;top:277px;width:20px;height:20px">x</button>';
  const tab = await open(`${CANVAS_PAGE}<style>canvas { cursor: pointer }</style>${near}`);
  const bundle = JSON.stringify(await tab.call('observe-bundle', { boxes: true }));
  writeFileSync(join(world.folder, 'bundle.json'), Buffer.from(`\uFEFF${bundle}`, 'utf16le'));
  models.answer(seesRed);
  expect((await click(await open(tab.url), models, '--bundle bundle.json')).error.message).toContain('another tab');
  expect(await click(tab, models, '--bundle bundle.json')).toMatchObject({ ref: null });
  expect(await tab.record()).toMatchObject([['click', 'map', expect.closeTo(523, -1.2), expect.closeTo(287, -1.2)]]);
});

test('secrets are painted over in what the model is sent, in frames too', async ({ open, web, models }) => {
  const blue = 'style="color:#00f;background:#00f;border:0"';
  const frame = web.elsewhere(web.page(`<input autocomplete=cc-number value=4242424242424242 ${blue}>`));
  const secrets = `<input name=api_key value=9f8e7d6c5b4a3928 ${blue}><p>token: <b ${blue}>9f8e7d6c5b4a3928</b>`;
  const tab = await open(`${secrets}<iframe src=${frame}></iframe><iframe hidden src=${frame}></iframe>`);
  const { base64 } = await tab.call('screenshot', { save: false });
  expect(pixelsOf(Buffer.from(base64, 'base64'), [0, 0, 255]).length).toBeGreaterThan(5000);
  models.answer(seesRed);
  await click(tab, models, '--reveal');
  expect(pixelsOf(models.calls[0]!.images[0]!, [0, 0, 255])).toEqual([]);
});
