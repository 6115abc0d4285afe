import { PNG } from 'pngjs';
import { expect } from 'vitest';
import { acting, json, matching, refOf, saveFlow, SETTINGS, SHOP, test } from './support.ts';

test('with no model, find, verify, filter and act go by words and send nothing', async ({ open, web, models }) => {
  const settings = web.page(SETTINGS, '/settings');
  const tab = await open(SHOP);
  models.answer('nonsense');
  const found = await json(tab, 'semantic.find "the settings control"', models.addresses);
  expect(found).toMatchObject({ status: 'found', candidate: { name: 'Settings' }, providerCalls: 0 });
  expect(await tab.call('semantic.find', { query: 'the weather in Oslo' })).toMatchObject({ candidate: null });
  expect(await tab.call('semantic.verify', { claim: 'Settings were saved' })).toMatchObject({ status: 'satisfied' });
  expect((await tab.call('semantic.filter', { query: 'tea' })).chunks).toHaveLength(1);

  const add = { goal: 'Add to cart', allow_write: true };
  const refused = await tab.call('semantic.act', add);
  expect(refused).toMatchObject({
    stopReason: 'uncertain',
    trace: [],
    message: expect.stringContaining('--allow-ref'),
  });
  await tab.call('semantic.act', { ...add, allow_ref: [refused.decision.label.split(':')[1]] });
  expect(await tab.record()).toEqual(['add']);
  const { ref } = await tab.call('element.ref', { selector: '[type=email]' });
  const fill = { goal: 'Fill email', input: ['email=ada@example.com'], allow_write: true, allow_ref: [ref] };
  expect(await tab.call('semantic.act', fill)).toMatchObject({ status: 'complete', trace: [{ ref, slot: 'email' }] });
  expect(await tab.call('semantic.act', { goal: 'Open settings' })).toMatchObject({ status: 'complete' });
  expect(await tab.evaluate('location.href')).toBe(settings);
  expect(models.calls).toEqual([]);
});

test("the manual's questions go to the chosen model", async ({ open, models }) => {
  const tab = await open(SHOP);
  models.answer((call) => ({ picks: { target: [refOf(call, 'Export'), 0.8] } }));
  expect(await json(tab, 'semantic.find "the export button" --model clef-flash', models.env())).toMatchObject({
    status: 'found',
    candidate: { role: 'button', name: 'Export' },
    provider: 'cloudflare',
    model: 'clef-flash',
    providerCalls: 1,
    appliedThreshold: 0.7,
    usage: { input_tokens: 90 },
  });
  expect(Object.keys(models.calls[0]!.state)).toEqual([
    'origin',
    'title',
    'readyState',
    'modals',
    'candidates',
    'chunks',
  ]);
  expect(models.calls[0]!.raw).not.toContain('/settings');

  models.answer(({ state }) => ({ picks: { verdict: 'satisfied', evidence: state.chunks.at(-1).id } }));
  expect(await json(tab, 'semantic.verify "Settings were saved"', models.env())).toMatchObject({
    status: 'satisfied',
    evidence: { text: 'Your settings\nSettings were saved.' },
    model: 'jev-1.13.0',
  });
  models.answer({ picks: { chunk_0: 'relevant' } });
  const filtered = await tab.surf('semantic.filter "settings"', { env: models.env() });
  expect(filtered.stdout).toMatch(/^filtered: 1 of 3 regions\n.*\[Settings\] \[Export\]\ne\d+ link "Settings"/);
});

test('--vision sends the icons of unnamed controls, and no more of the page', async ({ open, models }) => {
  const tab = await open(`<body style="background: #0f0"><style>.star::before { content: "★"; color: #00f }</style>
    <svg hidden><symbol id="box" viewBox="0 0 1 1"><rect width="1" height="1"/></symbol></svg>
    <button id="down"><svg width="20" height="20" style="fill: #f00"><use href="#box"/></svg></button>
    <button><i class="star"></i></button> <button style="height: 20px"></button> <button>Named</button>`);
  models.answer(({ state }) => ({ picks: { target: state.candidates[0].id } }));
  expect(await json(tab, 'semantic.find "the download icon" --model clef --vision', models.env())).toMatchObject({
    candidate: { ref: (await tab.call('element.ref', { selector: '#down' })).ref, tile: true },
    vision: { tiles: 2, skipped: 1 },
  });
  const pixels = PNG.sync.read(models.calls[0]!.images[0]!).data.toString('hex').match(/.{8}/g)!;
  expect(['ff0000ff', '0000ffff', '00ff00ff'].map((colour) => pixels.includes(colour))).toEqual([true, true, false]);
});

test("the manual's goals are reached, and the model never learns the input", async ({ open, web, models }) => {
  const settings = web.page(SETTINGS, '/settings');
  const tab = await open(SHOP);
  const { ref } = await tab.call('element.ref', { selector: '[type=email]' });
  models.answer(acting([['fill:Email:email', 0.7]], 'Receipt to [input email]'));
  const line = `semantic.act "Fill email" --input email=ada@example.com --allow-write --allow-ref ${ref}`;
  expect(await json(tab, line, models.env())).toMatchObject({
    status: 'complete',
    trace: [{ step: 1, kind: 'fill', ref, slot: 'email', appliedThreshold: 0.65, result: 'executed' }],
    providerCalls: 2,
  });
  expect(await tab.evaluate('echo.textContent')).toBe('Receipt to ADA@EXAMPLE.COM');
  expect(JSON.stringify(models.calls)).not.toMatch(/ada@|example\.com/i);

  models.answer(acting([['click:Add to cart', 0.9]], 'Added'));
  const add = `semantic.act 'Add the selected item to the cart' --allow-write --threshold write=0.85`;
  expect(await json(tab, add, models.env())).toMatchObject({ status: 'complete', trace: [{ appliedThreshold: 0.85 }] });
  expect(await tab.record()).toEqual(['add']);
  expect(JSON.stringify(models.calls)).not.toMatch(/ada@|example\.com/i);

  models.answer(acting(['nav:Settings'], 'Choose a theme'));
  const opened = await tab.surf('semantic.act "Open settings" --max-steps 5', { env: models.env() });
  expect(opened.stdout).toMatch(/^complete: .*\n1\. nav:e\d+ "Settings": executed/);
  expect(await tab.evaluate('location.href')).toBe(settings);
});

test('a workflow takes each of the six operations, and stores no input', async ({ open, web, models, world }) => {
  web.page(SHOP, '/mug');
  const tab = await open('<div style="height: 1200px"></div><a href="/mug">Blue mug</a>');
  const flow = saveFlow(world, [
    { op: 'find', target: { query: 'Blue mug', role: 'link' }, search: { mode: 'scroll' }, as: 'mug' },
    { op: 'open', target: { binding: 'mug' } },
    { op: 'ensureChecked', target: { query: 'Gift wrap' }, checked: true },
    { op: 'ensureChecked', target: { query: 'Gift wrap' }, checked: true, as: 'again' },
    { op: 'fill', target: { query: 'Quantity' }, input: 'quantity' },
    { op: 'fill', target: { query: 'Email' }, input: 'email' },
    { op: 'click', target: { query: 'Add to cart' }, expect: { kind: 'textContains', contains: 'Added' } },
    { op: 'assert', mode: 'semantic', claim: 'The mug is in the cart' },
    { op: 'assert', mode: 'local', predicate: { kind: 'urlPath', equals: '/mug' } },
  ]);
  models.answer(matching());
  const result = await tab.surf(
    `do --file ${flow} --inputs-stdin --allow-semantic --allow-write --json --step-delay 0`,
    {
      env: models.env(),
      stdin: '{"quantity":"2","email":"ada@example.com"}',
    },
  );
  expect(result, result.stdout).toMatchObject({ code: 0 });
  const run = JSON.parse(result.stdout);
  expect(run.variables).toEqual({
    mug: expect.objectContaining({ status: 'completed', binding: expect.objectContaining({ name: 'Blue mug' }) }),
    again: expect.objectContaining({ status: 'skipped_already_satisfied' }),
  });
  expect(await tab.record()).toEqual(['wrap', 'quantity 2', 'add']);
  const kept = [models.calls, run, await world.call('show', { id: run.id }), await world.call('activity')];
  expect(JSON.stringify(kept) + world.logTail(500)).not.toMatch(/ada@/i);
});
