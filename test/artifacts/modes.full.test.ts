import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import type { Step } from '../../src/simulator/backend.ts';
import type { Conditions } from '../../src/simulator/conditions.ts';
import { gate, isFullRun, MARKED, say, test, variants } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { zipOf } from './support.ts';

const fullTest = test.runIf(isFullRun);
const some = isFullRun ? variants.filter(({ wire }) => wire !== 'handoff') : variants.slice(0, 1);
const CITED = '\uE200cite\uE202turn0search1\uE201';
const LINK = '([Example](https://example.org/turn0search1))';
const PROJECT = `g-p-${'0123456789abcdef'.repeat(2)}`;
const PROJECT_URL = `https://chatgpt.com/g/${PROJECT}-mills/project`;

const run = async (world: World, prompt: string, input: object = {}) => world.ended(await world.ask(prompt, input));
const modesOf = (world: World, prompt: string) => world.sends(prompt).map(({ modes }) => modes);

function scriptResearch(world: World, prompt: string, until: Promise<unknown>): void {
  const steps: Step[] = [
    { kind: 'research', status: 'planning' },
    say('I have started the research.'),
    MARKED,
    { kind: 'end', how: 'stop' },
    { kind: 'pause', until: once(world.site.events, 'plan') },
    { kind: 'research', status: 'researching', report: '# Half' },
    { kind: 'pause', until },
    { kind: 'research', status: 'completed', report: `# Mills\n\nThey ran on tides. ${CITED}` },
  ];
  world.site.script(prompt, { steps });
}
const report = {
  state: 'captured',
  proof: 'artifact',
  response: `# Mills\n\nThey ran on tides. ${LINK}`,
  artifacts: [{ name: 'report.md' }],
};

describe.for(some)('on $skin with the $wire wire', (variant) => {
  test('F07: research starts its plan, and only the whole report with its links is the answer', async ({
    world,
    prompt,
  }) => {
    world.site.set(variant);
    scriptResearch(world, prompt, once(world.site.events, 'plan'));
    expect(await run(world, prompt, { research: 'deep' })).toMatchObject(report);
    expect(modesOf(world, prompt)).toMatchObject([{ hints: ['plugin:connector_openai_deep_research'] }]);
  });

  test('tools reach the site, and a page that opens on Work is switched to Chat', async ({ world, prompt }) => {
    world.site.set({ ...variant, surface: 'work' });
    world.site.script(prompt, { answer: `They ran on the tides. ${CITED}` });
    const isStreamed = variant.wire !== 'novel';
    const round = await run(world, prompt, {
      web_search: true,
      github: true,
      require_source_audit: isStreamed,
      archive: true,
    });
    expect(round).toMatchObject({ archived: true, response: `They ran on the tides.${isStreamed ? ` ${LINK}` : ''}` });
    expect(modesOf(world, prompt)).toMatchObject([{ hints: ['github', 'search'], kind: 'primary_assistant' }]);
    expect(world.site.conversations.get(world.sends(prompt)[0]!.conversationId)?.isArchived).toBe(true);
  });

  test('Work and a temporary chat are what the site is told', async ({ world, prompt }) => {
    world.site.set({ ...variant, surface: 'chat' });
    const round = await run(world, prompt, { work: true, power: 4, temporary: true });
    expect(round).toMatchObject({ state: 'captured', conversation_url: null, modes: ['work', 'temporary'] });
    expect(modesOf(world, prompt)).toMatchObject([{ kind: 'work', power: 4, isTemporary: true }]);
    await expect(world.call('follow', { id: round.id, prompt: 'More' })).rejects.toThrow('its chat is temporary');
  });
});

test('F07: a usual reply is reported as research not having run', async ({ world, prompt }) => {
  world.site.script(prompt, { answer: 'From memory.' });
  expect(await run(world, prompt, { research: 'deep' })).toMatchObject({
    error: { code: 'mode_not_run' },
    partial_response: expect.stringContaining('From memory.'),
  });
});

fullTest('research outlives its worker and its browser', async ({ ownWorld, prompt }) => {
  const world = await ownWorld({ managed: true });
  const [stall, started] = [gate(), once(world.site.events, 'plan')];
  scriptResearch(world, prompt, stall.opened);
  const id = await world.ask(prompt, { research: 'deep' });
  await started;
  world.signal('worker', 'SIGKILL');
  world.signal('browser', 'SIGKILL');
  stall.open();
  expect(await world.ended(id)).toMatchObject(report);
  expect(world.sends(prompt)).toHaveLength(1);
});

const refusals: [string, Partial<Conditions>, object, string][] = [
  ['GitHub is not connected', { github: 'unconnected' }, { github: true }, 'not connected'],
  ['GitHub is not offered', { github: 'absent' }, { github: true }, 'has no "GitHub"'],
  ['a tool ignores the click', { ignoresModes: true }, { web_search: true }, 'does not show "Web search"'],
  ['the account has no Work', {}, { work: true }, 'no switch to Work'],
  ["Work's slider does not move", { surface: 'chat', pickerFault: 'deaf' }, { work: true, power: 5 }, 'Power 5'],
  ['the page stays on Work', { surface: 'work', ignoresModes: true }, {}, 'would not switch to Chat'],
];
test.for(refusals.slice(0, isFullRun ? undefined : 1))(
  'nothing is sent if %s',
  async ([, conditions, input, why], { world, prompt }) => {
    world.site.set(conditions);
    expect(await run(world, prompt, input)).toMatchObject({
      sent: 'no',
      error: { code: 'mode_unavailable', message: expect.stringContaining(why) },
    });
    expect(world.sends(prompt)).toEqual([]);
  },
);

test('follow-ups go in order to one conversation of a project, once, and the last is the result', async ({
  world,
  prompt,
}) => {
  const asked = { url: PROJECT_URL, follow_up: [`${prompt} Second`], output: join(world.folder, 'last.md') };
  const second = gate();
  world.site.script(`${prompt} Second`, { steps: [second.pause, say('Last.'), MARKED] });
  const { id, earlier_ids } = await world.call('ask', { prompt, ...asked });
  expect((await world.surf(['result', earlier_ids![0]!, '--wait'])).code).toBe(0);
  expect(await world.call('ask', { prompt, ...asked })).toMatchObject({ id, earlier_ids, attached: true });
  second.open();
  await world.ended(id);
  const entries = world.site.ledger.filter(({ text }) => text.startsWith(prompt));
  expect(entries.map(({ text }) => text.split('\n')[0])).toEqual([prompt, `${prompt} Second`]);
  expect([entries[0]!.modes?.project, entries[1]!.conversationId]).toEqual([PROJECT, entries[0]!.conversationId]);
  expect(readFileSync(asked.output, 'utf8')).toBe('Last.\n');
});

test('a cut-off answer is continued with no caller waiting, and joined', async ({ world, prompt }) => {
  world.site.script(prompt, { steps: [say('One, tw'), { kind: 'end', how: 'max_tokens' }] });
  world.site.script('Your last answer was cut off', { steps: [say('o, three.'), MARKED] });
  const before = world.site.ledger.length;
  const id = await world.ask(prompt, { auto_continue: true });
  await expect.poll(() => world.site.ledger.length).toBe(before + 2);
  expect(await world.ended(id)).toMatchObject({ state: 'captured', parent_id: id, response: 'One, two, three.' });
  expect(world.site.ledger).toHaveLength(before + 2);
});

test('a follow-up to a continued answer waits for all of it', async ({ world, prompt }) => {
  const { open, pause } = gate();
  world.site.script(prompt, { steps: [say('One, tw'), pause, { kind: 'end', how: 'max_tokens' }] });
  const before = world.site.ledger.length;
  const id = await world.ask(prompt, { auto_continue: true });
  const early = await world.call('follow', { id, prompt: 'Early.' });
  open();

  expect(await world.ended(early.id)).toMatchObject({ response: 'You said: Early.' });
  const late = await world.call('follow', { id, prompt: 'Late.' });

  expect(await world.ended(late.id)).toMatchObject({ response: 'You said: Late.' });
  const sent = world.site.ledger.slice(before);
  expect(sent.map(({ text }) => text.slice(0, 5))).toEqual([prompt.slice(0, 5), 'Your ', 'Early', 'Late.']);
  expect(new Set(sent.map(({ conversationId }) => conversationId)).size).toBe(1);
});

fullTest("a continued answer has its first part's files", async ({ world, prompt }) => {
  const link = world.site.products.file('early.zip', { bytes: zipOf({ a: 'a' }) });
  world.site.script(prompt, { steps: [say(`${link} One, tw`), { kind: 'end', how: 'max_tokens' }] });
  world.site.script('Your last answer was cut off', { steps: [say('o.'), MARKED] });
  expect(await run(world, prompt, { auto_continue: true, require_attachment: ['early.zip'] })).toMatchObject({
    state: 'captured',
    artifacts: [{ name: 'early.zip' }],
  });
});

fullTest('an answer from another model is not archived', async ({ world, prompt }) => {
  world.site.set({ downgrade: 'answer' });
  const round = await run(world, prompt, { archive: true, effort: 'high' });
  expect(round.error?.code).toBe('model_verification_failed');
  expect(world.site.conversations.get(world.sends(prompt)[0]!.conversationId)!.isArchived).toBeFalsy();
});

test('a cut-off answer from another model is not continued', async ({ world, prompt }) => {
  world.site.set({ downgrade: 'answer' });
  world.site.script(prompt, { steps: [say('One, tw'), { kind: 'end', how: 'max_tokens' }] });
  const id = await world.ask(prompt, { auto_continue: true, effort: 'high' });
  expect(await world.ended(id)).toMatchObject({
    id,
    error: { code: 'model_verification_failed' },
    partial_response: 'One, tw',
  });
});

fullTest(
  'an answer that is always cut off is continued three times, and what there is stays',
  async ({ world, prompt }) => {
    for (const opening of [prompt, 'Your last answer was cut off'])
      world.site.script(opening, { steps: [say('la'), { kind: 'end', how: 'max_tokens' }] });
    expect(await run(world, prompt, { auto_continue: true })).toMatchObject({
      error: { code: 'answer_cut_off' },
      partial_response: 'lalalala',
    });
  },
);

test('code mode fails on a zip with no plan file, and keeps the zip', async ({ world, prompt }) => {
  world.site.script(prompt, {
    answer: world.site.products.file('result.zip', { bytes: zipOf({ 'docs/PLAN.md': '' }) }),
  });
  expect(await run(world, prompt, { code: true })).toMatchObject({
    error: { code: 'plan_missing' },
    artifacts: [{ name: 'result.zip' }],
  });
});

fullTest('code mode writes each zip, and a later download fetches them without sending', async ({ world }) => {
  const made = await world.surf([
    'ask',
    'Make back.zip and front.zip',
    '--code',
    '--multi-zip',
    '--download-dir',
    'made',
    '--json',
  ]);
  const before = world.site.ledger.length;
  await world.surf(['download', '--url', made.json.conversation_url, '--match', '*.zip', '--output-dir', 'later']);
  for (const folder of ['made', 'later'])
    await expect.poll(() => readdirSync(join(world.folder, folder))).toEqual(['back.zip', 'front.zip']);
  const missing = await world.surf(['download', '--url', made.json.conversation_url, '--match', 'other', '--json']);
  expect([missing.json.error.code, world.site.ledger.length]).toEqual(['artifact_missing', before]);
});

fullTest('an audit fails an answer with an unsourced claim', async ({ world, prompt }) => {
  world.site.script(prompt, { answer: 'They ran on the tides.' });
  expect((await run(world, prompt, { require_source_audit: true })).error?.code).toBe('source_audit_failed');
});

test("a project's source is added once, byte for byte", async ({ world }) => {
  world.site.set({ skin: 'classic' });
  const bytes = zipOf({ a: 'a' });
  const file = join(world.folder, 'notes.zip');
  writeFileSync(file, bytes);
  writeFileSync(join(world.folder, '.env'), 'KEY=1');
  expect((await world.surf(['sources', PROJECT_URL, '--file', '.env'])).stderr).toContain('[sensitive_blocked]');
  for (let times = isFullRun ? 2 : 1; times > 0; times--)
    expect(await world.surf(['sources', PROJECT_URL, '--file', file])).toMatchObject({
      code: 0,
      stdout: 'notes.zip\n',
    });
  expect(world.site.products.sources.get(PROJECT)).toEqual([{ name: 'notes.zip', bytes }]);
});
