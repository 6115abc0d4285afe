import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect } from 'vitest';
import type { Check } from '../../src/contract/views/checks.ts';
import { isFullRun, MARKED, say, test } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';

const inFull = test.runIf(isFullRun);
const written = new Set<string>();
afterEach(() => written.forEach((file) => rmSync(file, { force: true })));

function writeSite({ paths }: World, name: string, content: object | string): string {
  const file = join(paths.sites, `${name}.json`);
  mkdirSync(paths.sites, { recursive: true });
  writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
  written.add(file);
  return file;
}

/** The browser itself asks Google who is signed in. */
const loadsIn = ({ site }: World): number => site.pageLoads.filter((path) => path !== '/ListAccounts').length;

async function doctor(world: World, ...args: string[]) {
  const { code, json } = await world.surf(['doctor', ...args, '--json']);
  const checks = json.checks as Check[];
  return {
    code,
    checks,
    pages: json.pages as string[],
    broken: checks.filter(({ ok }) => !ok).map(({ name }) => name),
  };
}

/** The file that the doctor's advice adds up to. */
const advised = (checks: Check[]) => ({
  layout: Object.assign({}, ...checks.flatMap(({ fix }) => (fix ? JSON.parse(fix.split('try: ')[1]!).layout : []))),
});

test('a redesign is survived and said to be, and then repaired offline with no restart', async ({ world, prompt }) => {
  world.site.set({ scramble: 3, wire: 'novel' });
  const hooks = ['composer', 'send', 'userText', 'answer', 'finished', 'copy'];

  const { json: round } = await world.surf(['ask', prompt, '--json']);

  expect(round).toMatchObject({ response: `You said: ${prompt}`, fallback: hooks });
  expect(round.warnings).toContainEqual(expect.stringContaining('The fallback was used'));
  const receipt = join(world.paths.receipts, round.id, 'receipt.json');
  await expect.poll(() => JSON.parse(readFileSync(receipt, 'utf8')).round.fallback).toEqual(hooks);

  const loads = loadsIn(world);
  const before = await doctor(world, '--provider', 'chatgpt', '--round', round.id);
  expect([before.code, before.broken]).toEqual([1, hooks.filter((hook) => hook !== 'send')]);
  writeSite(world, 'chatgpt', { layout: { ...advised(before.checks).layout, send: 'button[aria-label="Send"]' } });
  const after = await doctor(world, '--round', round.id);
  expect([after.code, after.checks.at(-1)!.detail]).toEqual([0, expect.stringContaining(`start: You said: ${prompt}`)]);
  expect(loadsIn(world)).toBe(loads);

  const repaired = await world.settled(await world.ask(`Again ${prompt}`));
  expect(repaired).toMatchObject({ response: `You said: Again ${prompt}`, fallback: [] });
});

test('the doctor sends nothing, names the hook that broke, and saves pages with nothing private', async ({
  world,
  prompt,
}) => {
  world.site.script(prompt, { answer: 'The code word is marmalade.' });
  expect(await world.settled(await world.ask(prompt))).toMatchObject({ state: 'captured', fallback: [] });
  const sent = world.site.ledger.length;
  writeSite(world, 'chatgpt', { layout: { answer: '.gone' } });

  const { code, checks, broken, pages } = await doctor(world, '--provider', 'chatgpt');

  expect([code, broken, world.site.ledger.length]).toEqual([1, ['answer'], sent]);
  expect(checks.map(({ name }) => name)).toEqual(expect.arrayContaining(['composer', 'send', 'userText', 'copy']));
  expect(checks.find(({ ok }) => !ok)!.detail).toBe('Nothing matches .gone. The fallback finds it, so rounds go on.');
  const saved = pages.map((page) => readFileSync(page, 'utf8')).join();
  expect(saved).toMatch(/data-user-message-bubble[^]*aria-label="Regenerate response"/);
  expect(saved).not.toMatch(/someone|example\.com|marmalade|Question|<script|SURF_DOCTOR/);
  await expect.poll(() => world.person.busyTabs()).toEqual([]);
});

test('a faulty file stops its own site alone, and one line adds a site', async ({ world, prompt }) => {
  const file = writeSite(world, 'chatgpt', '{\n  "layout": { "send": "button[" }\n}');
  writeSite(world, 'mine', { newChatUrl: 'https://claude.ai/new' });

  const refused = await world.surf(['ask', `Not ${prompt}`]);
  const added = await world.settled(await world.ask(prompt, { provider: 'mine' }));

  expect(refused.stderr).toContain(`${file} is damaged: line 2: layout.send: "button[" is not a CSS selector`);
  expect(added).toMatchObject({ provider: 'mine', response: `You said: ${prompt}`, capture: 'stream' });
  expect([refused.code, world.sends(`Not ${prompt}`), world.sends(prompt).length]).toEqual([1, [], 1]);
  expect((await doctor(world)).broken).toEqual(['site file']);
});

inFull(
  'a round whose file is spoilt under it waits, says why, and goes on once that is mended',
  async ({ world, prompt }) => {
    const { id, goOn, whole } = await stalledRound(world, prompt);
    writeSite(world, 'chatgpt', '{');

    world.signal('worker', 'SIGKILL');
    await expect.poll(async () => (await world.status(id)).waiting?.code).toBe('file_damaged');
    writeSite(world, 'chatgpt', '{}');
    goOn();

    expect(await world.settled(id)).toMatchObject(whole);
    expect(world.sends(prompt)).toHaveLength(1);
  },
);

inFull('a saved page runs nothing and fetches nothing, whatever has been put in it', async ({ world, prompt }) => {
  world.site.set({ scramble: 4 });
  const { id } = await world.settled(await world.ask(prompt));
  const file = join(world.paths.receipts, id, 'page.html');
  const url = 'https://claude.ai/new';
  const wipe = 'document.body.replaceChildren()';
  const hostile = `<script>${wipe}</script><img src="${url}" onerror="${wipe}"><iframe src="${url}"></iframe>
    <meta http-equiv="refresh" content="0;url=${url}"><p style="background:url(${url})">.</p><svg onload="${wipe}"><image href="${url}"/></svg>`;
  await expect.poll(async () => (await world.surf(['verify', id])).code).toBe(0);
  writeFileSync(file, readFileSync(file, 'utf8').replace(/<meta http-equiv[^>]*>(<body[^>]*>)/, `$1${hostile}`));
  const loads = loadsIn(world);

  const { checks } = await doctor(world, '--round', id);

  expect(checks.at(-1)!.detail).toContain(`You said: ${prompt}`);
  expect(loadsIn(world)).toBe(loads);
});

inFull('the doctor tells a sign-out from a redesign, and leaves a draft as it was', async ({ world }) => {
  world.site.set({ access: 'login' });
  const { checks } = await doctor(world, '--provider', 'claude');
  expect(checks).toMatchObject([{ name: 'page', ok: false, fix: 'Run: surf login claude' }]);

  world.site.set({ access: 'open', draft: 'Half a thought' });
  expect((await doctor(world, '--provider', 'gemini')).broken).toEqual([]);
  world.site.set({ draft: '' });
  const tab = { targetId: await world.person.open('https://gemini.google.com/app') };
  await expect
    .poll(() => world.person.evaluate(tab, 'document.querySelector(".ql-editor")?.textContent'))
    .toBe('Half a thought');
  await world.person.close(tab);
});

inFull(
  'an answer that cannot be told from the notes before it fails early, and is kept as partial',
  async ({ world, prompt }) => {
    world.site.set({ scramble: 5, wire: 'novel', enciphersReply: true, copy: 'broken' });
    world.site.script(prompt, { steps: [{ kind: 'think', note: 'First, the tables.' }, say('High at six.'), MARKED] });

    const round = await world.settled(await world.ask(prompt));

    expect(round).toMatchObject({ error: { code: 'layout_changed' }, sent: 'yes', partial_response: 'High at six.' });
    expect(world.sends(prompt)).toHaveLength(1);
  },
);

inFull('a turn that ends with the sentinel only in its thinking is no success', async ({ world, prompt }) => {
  world.site.set({ scramble: 6, wire: 'novel' });
  world.site.script(prompt, { steps: [{ kind: 'think', note: 'A draft.\n\nMARKER' }] });

  const rounds = await Promise.all(
    ['chatgpt', 'claude', 'gemini'].map(async (provider) => world.settled(await world.ask(prompt, { provider }))),
  );

  expect(rounds.map(({ state }) => state)).toEqual(['failed', 'failed', 'failed']);
});

inFull('a round that is parked on a conversation with no readable message stays parked', async ({ ownWorld }) => {
  const world = await ownWorld({ env: { SURF_PAGE_TIMEOUT_SECONDS: '4', SURF_REAP_SECONDS: '0.2' } });
  const conversation = world.site.seed([]);
  const url = `https://chatgpt.com/c/${conversation.id}`;
  const ids: string[] = [];
  for (let n = 0; n < 3; n++) ids.push((await world.settled(await world.ask(`Unread ${n}.`, { url }))).id);
  const parked = ids.at(-1)!;
  expect(await world.status(parked)).toMatchObject({ state: 'needs_human', error: { code: 'layout_changed' } });

  const loads = loadsIn(world);
  await expect.poll(() => loadsIn(world)).toBeGreaterThan(loads + 1);
  expect((await world.timeline(parked)).map(({ event }) => event)).not.toContain('page.usable');

  conversation.turns.push({
    id: crypto.randomUUID(),
    prompt: 'Earlier',
    updates: [say('Yes.'), { kind: 'end', how: 'stop' }],
  });
  expect(await world.ended(parked)).toMatchObject({ state: 'captured' });
});
