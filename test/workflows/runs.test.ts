import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { RUN_VERSION } from '../../machines/workflow/plan.ts';
import { exchange } from '../../src/client/exchange.ts';
import { build } from '../../src/contract/protocol.ts';
import { RunFiles } from '../../src/store/run-files.ts';
import { parseAndPrepareRun } from '../../src/workflows/index.ts';
import { keys } from '../../src/store/keys.ts';
import { withQueue } from '../../src/store/queues.ts';
import { runQueueName } from '../../src/store/run-queue.ts';
import { test } from '../browser/support.ts';
import { gate, isFullRun, MARKED, say } from '../support/fixtures.ts';
import { storedText } from '../support/stored-files.ts';
import { js } from './model.ts';
import { resumed, saveFile, settledRun, startRun, stateOf } from './support.ts';

const log = (entry: unknown) => js(`log(${JSON.stringify(entry)})`);
const ask = (prompt: string, extras: object = {}) => ({ tool: 'ask', args: { prompt }, ...extras });

test('a pipe prints its last value, and tells of each step on stderr', async ({ open }) => {
  const tab = await open('<button onclick="log(1)">Add</button>');

  const result = await tab.surf([
    'do',
    'click button | js "record.length + %{n}" | js "document.body.innerText + %{n}"',
    '--n',
    '!',
  ]);

  expect(result, result.stderr).toMatchObject({ code: 0, stdout: 'Add!\n' });
  expect(result.stderr).toMatch(/^Run w_\w+\n1\. click button: done.*\n2\. .*\n3\. .*\n$/);
  expect(await tab.record()).toEqual([1]);
});

test('runs are listed a page at a time, and a new one does not shift the pages', async ({ world }) => {
  const start = async (ms: number) =>
    (await world.call('do', { workflow: `sleep ${ms}ms`, label: 'paged', detach: true })).id;
  const ids = [await start(1), await start(2), await start(3)];

  const first = await world.call('runs', { label: 'paged', limit: 2 });
  expect((await world.surf('runs --label paged --limit 2'.split(' '))).stdout).toContain(`add --before ${first.next}`);
  await start(4);
  const second = await world.call('runs', { label: 'paged', limit: 2, before: first.next });

  expect([...first.runs, ...second.runs].map(({ id }) => id)).toEqual(ids.toReversed());
  expect([first.more, second.more, second.next]).toEqual([true, false, null]);
});

test('a bad file is refused before any step runs', async ({ world, open }) => {
  const tab = await open('');
  saveFile(world, 'bad.json', `{"steps": [\n${JSON.stringify(log(1))},\n{"tool": "clik"}]}`);

  const result = await tab.surf('do --file bad.json');

  expect(result).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/bad\.json, line 3, column 2.*\nDid you mean "click"\?/),
  });
  expect(await tab.record()).toEqual([]);
});

test("a page's text stays data in a script and a selector", async ({ world, open }) => {
  const title = `a"], b, [x='); log('ran'); ('\\`;
  const tab = await open('<button onclick="log(1)">One</button><b onclick="log(2)">Two</b>');
  await tab.evaluate(`document.title = document.querySelector('button').title = ${JSON.stringify(title)}`);
  const steps = [
    js('document.title', { as: 't' }),
    js("log('%{t}')"),
    { tool: 'click', args: { selector: '[title="%{t}"]' } },
  ];

  expect(await settledRun(world, await startRun(world, steps, { tab_id: tab.id }))).toMatchObject({
    state: 'completed',
  });
  expect(await tab.record()).toEqual([title, 1]);
});

test('a failed run restarts from its failed step, with the definition that it started with', async ({
  world,
  open,
}) => {
  const tab = await open('');
  saveFile(world, 'late.json', {
    steps: [log('first'), { tool: 'click', args: { selector: '#late', timeout: 300 } }, log('last')],
  });
  const failed = await tab.surf('do late.json --json');
  expect([failed.code, failed.json.state, failed.json.error.code]).toEqual([1, 'failed', 'element_not_found']);
  saveFile(world, 'late.json', { steps: [log('edited')] });
  await tab.evaluate(`document.body.innerHTML = '<button id="late" onclick="log(\\'clicked\\')">Go</button>'`);

  expect(await world.surf(['resume', failed.json.id])).toMatchObject({ code: 0 });
  expect(await tab.record()).toEqual(['first', 'clicked', 'last']);
});

test('a run waits for approval and for input, and the same command attaches to it', async ({ world, open }) => {
  const tab = await open('');
  const line = ['do', 'approve "Go on?" | input "Your name?" --as name | js "log(%{name})"', '--json'];
  const first = await tab.surf(line);
  const { id } = first.json;
  expect([first.code, first.json.error]).toMatchObject([4, { code: 'approval_needed', message: 'Go on?' }]);
  expect((await tab.surf(line)).json.id).toBe(id);

  expect(await resumed(world, id)).toMatchObject({ error: { code: 'input_needed' } });
  await expect(world.call('resume', { id })).rejects.toThrow('waits for input');
  expect(await resumed(world, id, { input: "O'Neil" })).toMatchObject({
    state: 'completed',
    variables: { name: "O'Neil" },
  });
  expect(await tab.record()).toEqual(["O'Neil"]);
  const watched = await world.surf(['watch', id]);
  expect(watched.stdout).toMatch(/needs_human +1\. approve Go on\?: asking[^]+completed +3\. js/);
});

test('a decision names its step wherever it could land on another', async ({ world }) => {
  const id = await startRun(world, [{ parallel: ['a', 'b'].map((as) => ({ approve: `${as}?`, as })) }]);
  const { decisions } = await settledRun(world, id);
  expect(decisions.map(({ hint }) => hint)).toEqual(
    [1, 2].map((step) => expect.stringContaining(`${id} --step ${step}`)),
  );
  await expect(world.call('resume', { id })).rejects.toThrow('not clear which step');

  await resumed(world, id, { step: 1 });

  await expect(world.call('resume', { id, step: 1 })).rejects.toThrow('Step 1 does not wait');
  await expect(world.call('resume', { id })).rejects.toThrow('Waiting: step 2 (approve b?)');
  expect(await resumed(world, id, { step: 2 })).toMatchObject({ variables: { a: true, b: true } });

  const lapsed = await startRun(world, [{ approve: 'Tea?', timeout: '1ms', onError: 'continue' }, { approve: 'Rum?' }]);
  await expect.poll(async () => (await world.call('status', { id: lapsed })).error?.message).toBe('Rum?');
  await expect(world.call('resume', { id: lapsed })).rejects.toThrow('not clear which step');
  await world.call('cancel', { id: lapsed });
});

test("a run is in the overview, and in reach of cancel's filters", async ({ world }) => {
  const label = 'filtered';
  const id = await startRun(world, [{ approve: 'Go?' }], { label });
  await settledRun(world, id);
  const cancelled = async (filter: object) => (await world.call('cancel', { label, ...filter })).runs;

  expect((await world.call('overview')).runs_needing_human[0]).toMatchObject({ id, error: { message: 'Go?' } });
  expect(await cancelled({ provider: 'chatgpt' })).toEqual([]);
  expect(await cancelled({ state: 'needs_human', dry_run: true })).toMatchObject([{ id, state: 'needs_human' }]);
  expect(await cancelled({})).toMatchObject([{ id, state: 'cancelled' }]);
});

test('runs that wait in a step hold up no other, and a drain waits for them', async ({ world, prompt }) => {
  const sleeper = await startRun(world, [{ sleep: '1h' }]);
  const changes: { id: string; state: string }[] = [];
  const watching = new AbortController();
  const request = { command: 'watch', input: {}, caller: { build, settings: {} } };
  exchange(world.paths.socket, request, ({ update }: any) => changes.push(update), watching.signal).catch(() => {});
  const step = { tool: 'result', args: { id: sleeper, wait: true } };
  const ids = await Promise.all(
    Array.from({ length: 33 }, () => startRun(world, [step], { again: true, label: 'many' })),
  );
  const inStep = async () =>
    (await world.call('runs', { label: 'many' })).runs.filter(({ current }: any) => current.length > 0);
  await expect.poll(inStep).toHaveLength(33);
  const { running } = await world.call('drain', { detach: true });
  await world.call('up');
  expect(running).toBe(33);

  expect(await settledRun(world, await startRun(world, [ask(prompt)]))).toMatchObject({ state: 'completed' });

  expect([world.sends(prompt).length, (await inStep()).length]).toEqual([1, 33]);
  await world.call('cancel', { label: 'many' });
  await expect
    .poll(() => changes.filter(({ id, state }) => ids.includes(id) && state === 'cancelled'))
    .toHaveLength(33);
  watching.abort();
  await world.call('cancel', { id: sleeper });
});

test('a backup has the schedules', async ({ world }) => {
  const file = join(world.folder, 'schedules.jsonl');
  const made = await world.call('do', {
    workflow: 'sleep 1s',
    cron: '0 0 29 2 *',
    label: 'leap:day',
    timezone: 'Asia/Tokyo',
  });
  await world.call('backup', { file });
  await world.call('workflow.unschedule', { name: 'leap:day' });

  expect(await world.call('restore', { file })).toMatchObject({ restored: 1 });
  expect(await world.call('workflow.schedules')).toMatchObject({ schedules: [made] });
  await world.call('workflow.unschedule', { name: 'leap:day' });
});

test.for([{}, { key: 'nightly' }])('a restored run leaves its command to a later one: %j', async (input, { world }) => {
  const file = join(world.folder, 'earlier.jsonl');
  const start = () => startRun(world, [{ approve: `Again? ${input.key}` }], input);
  const earlier = await start();
  await world.call('cancel', { id: earlier });
  await world.call('backup', { file });
  await world.redis().del(keys.run(earlier), keys.journal(earlier));
  const later = await start();

  expect(await world.call('restore', { file })).toMatchObject({ restored: 1 });

  expect(await start()).toBe(later);
  expect(await stateOf(world, earlier)).toBe('cancelled');
  await world.call('cancel', { id: later });
});

test('a run is found again by a release whose commands have other flags', async ({ world }) => {
  const given = { definition: { steps: [{ approve: 'Go?' }, { tool: 'runs' }] }, folder: world.folder };
  const prepared = await parseAndPrepareRun('do', given, world.paths);
  const { id } = await world.call('do', { ...given, prepared });
  prepared.plan.signatures.runs!.fields.added = 'toggle';

  expect(await world.call('do', { ...given, prepared })).toMatchObject({ id, attached: true });
  await world.call('cancel', { id });
});

test('a run or a schedule of a later release is named as such by a backup and a restore', async ({ world }) => {
  const file = join(world.folder, 'later.jsonl');
  const { id } = await settledRun(world, await startRun(world, [{ sleep: 0 }]));
  await world.call('backup', { file });
  const [header, ...lines] = readFileSync(file, 'utf8').trim().split('\n');
  const { run, plan, ...rest } = JSON.parse(lines.find((line) => line.startsWith(`{"run":{`) && line.includes(id))!);
  const later = { ...run, version: RUN_VERSION + 1 };

  for (const line of [
    { ...rest, run: later, plan },
    { schedule: {}, plan: { ...plan, version: RUN_VERSION + 1 } },
  ]) {
    saveFile(world, 'later.jsonl', [header, JSON.stringify(line), '{"rounds":0}'].join('\n'));
    await expect(world.call('restore', { file })).rejects.toThrow('record_too_new');
  }
  await world.redis().hset(keys.run(id), 'record', JSON.stringify(later));
  expect((await world.surf(['backup', file])).stderr).toContain(`lacks run ${id}`);
  await world.redis().hset(keys.run(id), 'record', JSON.stringify(run));
  const files = new RunFiles(world.paths, 'later');
  await files.create({ ...plan, version: RUN_VERSION + 1 }, {});
  await expect(files.plan()).rejects.toMatchObject({ failure: { code: 'record_too_new' } });
});

test.runIf(isFullRun)('a schedule fires once for the times that it missed', async ({ world }) => {
  const { machine } = await world.call('status', { id: await startRun(world, [{ sleep: 0 }]) });
  const pause = (isPaused: boolean) =>
    withQueue(world.redis(), runQueueName(machine), (queue) => (isPaused ? queue.pause() : queue.resume()));
  await pause(true);
  const { next_at } = await world.call('do', { workflow: 'sleep 0', cron: '* * * * * *', label: 'missed' });
  await expect.poll(Date.now).toBeGreaterThan(Date.parse(next_at) + 3000);
  const resumedAt = Date.now();

  await pause(false);

  const nextAt = async () => Date.parse((await world.call('workflow.schedules')).schedules[0].next_at);
  await expect.poll(nextAt).toBeGreaterThan(resumedAt);
  const [{ iterationCount }] = (await withQueue(world.redis(), runQueueName(machine), (queue) =>
    queue.getJobSchedulers(),
  )) as [any];
  await expect.poll(async () => (await world.call('runs', { label: 'missed' })).runs).not.toEqual([]);
  await world.call('workflow.unschedule', { name: 'missed' });
  // The missed one, the next, and any that have come since.
  expect(iterationCount).toBeLessThanOrEqual(3 + Math.floor((Date.now() - resumedAt) / 1000));
});

test('a key names one run', async ({ world }) => {
  const id = await startRun(world, [{ sleep: 0 }], { key: 'k' });
  await settledRun(world, id);

  expect(await startRun(world, [{ sleep: 0 }], { key: 'k' })).toBe(id);
  await expect(startRun(world, [{ sleep: 1 }], { key: 'k' })).rejects.toThrow('key_conflict');
  await expect(world.call('retry', { id })).rejects.toThrow('is a workflow run');
});

test('of two workflows under one request id, one runs, with its own steps', async ({ world }) => {
  const start = (word: string) => startRun(world, [{ yield: word }], { request_id: 'onerequest' });

  const outcomes = await Promise.allSettled([start('first'), start('second')]);

  const [taken, refused] = outcomes[0].status === 'fulfilled' ? ['first', 'second'] : ['second', 'first'];
  expect(outcomes.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected']);
  expect(await settledRun(world, await start(taken))).toMatchObject({ output: taken });
  await expect(start(refused)).rejects.toThrow('key_conflict');
});

test('a run leaves its tab when a step closes that tab, however it is named, and only then', async ({
  world,
  open,
}) => {
  const [first, chosen, other] = [
    await open('<title>First</title>'),
    await open('<title>Chosen one</title>'),
    await open(''),
  ];
  const steps = [
    { tool: 'tab.switch', args: { id: String(chosen.id), activate: false } },
    { tool: 'tab.close', args: { id: String(other.id) } },
    js('return document.title', { as: 'before' }),
    { tool: 'tab.close', args: { id: 'Chosen one' } },
    js('return document.title', { as: 'after' }),
  ];

  const run = await settledRun(world, await startRun(world, steps, { tab_id: first.id }));

  expect(run).toMatchObject({ state: 'completed', variables: { before: 'Chosen one', after: 'First' } });
});

test('a secret reaches the page, and neither Redis, the logs nor any view', async ({ world, open }) => {
  const password = `hunter2 "&'é`;
  const tab = await open('<input type="password">');
  const steps = [
    js('return document.querySelector("input").value = %{password}', { as: 'echo' }),
    { tool: 'type', args: { selector: 'input', text: '%{password}', clear: true } },
    js('log(%{echo})'),
    { approve: 'Is it %{password}?' },
    { tool: 'search', args: { term: '%{password}' }, onError: 'continue' },
    js('throw new Error("Wrong: " + %{password})', { onError: 'continue' }),
    { tool: 'tab.new', args: { url: `${new URL(tab.url).origin}/reset/%{password}` } },
    { tool: 'tab.close' },
  ];
  const id = await startRun(world, { args: { password: {} }, steps }, { tab_id: tab.id, args: { password } });
  const views = [await settledRun(world, id), await resumed(world, id)];
  for (const node of [1, 2, 3, 4, 5]) views.push(await world.call('show', { id, node }));
  views.push(await world.call('activity'));

  expect(await tab.record()).toEqual([password]);
  expect(views[1]).toMatchObject({ state: 'completed', variables: { echo: '[secret]' } });
  await expect.poll(() => existsSync(join(world.paths.runs, id, 'secrets.json'))).toBe(false);
  const stored = storedText(world.paths.redisData, world.paths.logs, world.paths.runs);
  expect(stored).toContain(id);
  expect([JSON.stringify(views), stored].filter((text) => text.includes('hunter2'))).toEqual([]);
});

test('a secret with loose white space is in no report of what was typed', async ({ world, open }) => {
  const tab = await open('<input><textarea oninput="document.querySelector(\'p\').textContent = value"></textarea><p>');
  const args = { token: 'plum7  pie9 ', secret: `line8one\n${'line8two'.repeat(20)}\n` };
  const steps = [
    { tool: 'fill', args: { selector: 'input', value: '%{token}' } },
    { tool: 'fill', args: { selector: 'textarea', value: '%{secret}' } },
    { tool: 'read' },
    { tool: 'page.text' },
  ];
  const id = await startRun(world, { args: { token: {}, secret: {} }, steps }, { tab_id: tab.id, args });

  const run = await settledRun(world, id);

  expect(await tab.evaluate("document.querySelector('input').value")).toBe(args.token);
  const kept = [JSON.stringify(run), readFileSync(join(world.paths.runs, id, 'values.jsonl'), 'utf8')].join();
  expect([run.state, kept.includes('[secret]'), kept.match(/plum7|pie9|line8/g)]).toEqual(['completed', true, null]);
});

test('a run that waits for a round holds no job, and cancelling it cancels the round', async ({ world, prompt }) => {
  world.site.script(prompt, { steps: [say('So far'), gate().pause] });
  const id = await startRun(world, [ask(prompt)]);
  await expect.poll(() => world.sends(prompt).length).toBe(1);
  const { state, machine, current } = await world.call('status', { id });

  expect([state, await world.redis().llen(`{surf}:queue:runs-${machine}:active`)]).toEqual(['waiting', 0]);
  expect(await world.call('cancel', { id })).toMatchObject({ state: 'cancelled' });
  expect(await world.ended(current[0].round_id)).toMatchObject({ state: 'cancelled' });
});

test('a prompt that was sent is not tried again because its follow-up never was', async ({ world, prompt }) => {
  world.site.script(prompt, { steps: [say('One, tw'), { kind: 'end', how: 'max_tokens' }] });
  const step = { tool: 'ask', args: { prompt, follow_up: ['And then?'] }, retry: { times: 1, delay: 0 } };
  const id = await startRun(world, [step]);

  expect(await settledRun(world, id)).toMatchObject({ state: 'failed', current: [{ attempt: 1 }] });
  await expect(world.call('resume', { id })).rejects.toThrow('may have reached the site');
  expect(world.sends(prompt)).toHaveLength(1);
});

test.runIf(isFullRun).for([
  ['the round before a follow-up', { follow_up: ['And then?'] }],
  ['the continuation of a cut-off answer', { auto_continue: true }],
] as const)('cancelling a run cancels %s', async ([, args], { world, prompt }) => {
  const stalled = 'follow_up' in args ? prompt : 'Your last answer was cut off';
  if (stalled !== prompt) world.site.script(prompt, { steps: [say('One, tw'), { kind: 'end', how: 'max_tokens' }] });
  world.site.script(stalled, { steps: [say('So far'), gate().pause] });
  const before = world.site.ledger.length;
  const id = await startRun(world, [{ tool: 'ask', args: { prompt, ...args } }]);
  await expect.poll(() => world.site.ledger.length).toBe(before + (stalled === prompt ? 1 : 2));

  await world.call('cancel', { id });

  const unfinished = async () =>
    (await world.call('rounds', { label: id })).rounds.map(({ ended_at }: any) => !ended_at);
  await expect.poll(unfinished).toEqual([false, false]);
});

test('a write whose tab closes under it is parked, whatever is to happen on an error', async ({ world, open }) => {
  const tab = await open('');
  const steps = [js('log(1); await new Promise(() => {})', { onError: 'continue' })];
  const id = await startRun(world, steps, { tab_id: tab.id });
  await expect.poll(tab.record).toEqual([1]);

  await world.person.close(tab);

  expect(await settledRun(world, id)).toMatchObject({ state: 'needs_human', error: { code: 'decision_needed' } });
});

test('a schedule with no label replaces no other', async ({ world }) => {
  const yearly = (time: string, more = {}) =>
    world.call('do', { workflow: `sleep ${time}`, cron: '0 0 29 2 *', ...more });
  await yearly('1s');
  await yearly('1s');

  await expect(yearly('2s')).rejects.toThrow('another schedule named "sleep"');
  await yearly('2s', { label: 'sleep' });
  await world.call('workflow.unschedule', { name: 'sleep' });
});

test.runIf(isFullRun)(
  'a schedule starts a run at each of its times, and none while the last is unfinished',
  async ({ world }) => {
    const runs = async () => (await world.call('runs', { label: 'tick' })).runs;
    await world.call('do', { workflow: 'approve Again?', cron: '* * * * * *', label: 'tick' });
    await expect.poll(runs).toMatchObject([{ state: 'needs_human', schedule: 'tick' }]);
    const nextAt = async () => Date.parse((await world.call('workflow.schedules')).schedules[0].next_at);
    const noted = await nextAt();
    await expect.poll(nextAt).toBeGreaterThan(noted + 1000);
    const held = await runs();
    expect(held).toHaveLength(1);

    await resumed(world, held[0].id);

    await expect.poll(runs).toMatchObject([{}, { state: 'completed' }]);
    await world.call('workflow.unschedule', { name: 'tick' });
    expect(await world.call('workflow.schedules')).toEqual({ schedules: [] });
  },
);

describe('when the worker dies', () => {
  test.for([['before:step', 'retry'], ...(isFullRun ? [['before:step.finished', 'skip']] : [])])(
    '%s, the write is parked, and with --%s it is made once',
    async ([window, word], { world, open }) => {
      const tab = await open('');
      world.sabotage(window!);
      const id = await startRun(world, [log(1), log(2)], { tab_id: tab.id });
      expect(await settledRun(world, id)).toMatchObject({ state: 'needs_human', error: { code: 'decision_needed' } });
      await expect(world.call('resume', { id })).rejects.toThrow('may or may not');

      expect(await resumed(world, id, { [word!]: true })).toMatchObject({ state: 'completed' });
      expect(await tab.record()).toEqual([1, 2]);
    },
  );

  test('with a round queued and not yet noted, the round is sent once and a sleeper still wakes', async ({
    world,
    prompt,
  }) => {
    const held = gate();
    world.site.script(prompt, { steps: [held.pause, say('Seven.'), MARKED] });
    const sleeper = await startRun(world, [{ sleep: '2s' }, { yield: 'awake' }]);
    await expect.poll(() => stateOf(world, sleeper)).not.toBe('running');
    const hasDied = world.sabotage('before:step.queued');
    const id = await startRun(world, [ask(prompt, { as: 'answer' }), { yield: '%{answer} %{answer.provider}' }]);
    await expect.poll(hasDied).toBe(true);
    held.open();

    expect(await settledRun(world, id)).toMatchObject({ output: 'Seven. chatgpt' });
    expect(await settledRun(world, sleeper)).toMatchObject({ output: 'awake' });
    expect(world.sends(prompt)).toHaveLength(1);
  });
});

test("another tool's waiting spelling holds no job, outlives the worker, and ends with its run", async ({
  world,
  prompt,
}) => {
  const [held, other] = [gate(), `Never mind ${crypto.randomUUID()}`];
  world.site.script(prompt, { steps: [held.pause, say('Seven.'), MARKED] });
  world.site.script(`[SYSTEM]\n${other}`, { steps: [say('So far'), gate().pause] });
  saveFile(world, 'request.md', prompt);
  const hasDied = world.sabotage('before:step.queued');
  const submit = { tool: 'webgpt.submit', args: { input: 'request.md', output: 'response.md', create_tab: true } };
  const id = await startRun(world, [submit, { tool: 'web-ai query', args: { prompt: 'Well?', system: other } }]);
  await expect.poll(hasDied).toBe(true);
  await expect.poll(() => stateOf(world, id)).toBe('waiting');
  held.open();

  await expect.poll(() => world.site.ledger.at(-1)?.text).toContain(other);
  await expect.poll(() => stateOf(world, id)).toBe('waiting');
  const { state, current } = await world.call('status', { id });
  await world.call('cancel', { id });

  expect([state, world.sends(prompt).length]).toEqual(['waiting', 1]);
  expect(readFileSync(join(world.folder, 'response.md'), 'utf8')).toContain('Seven.');
  expect((await world.call('show', { id, node: 1 })).chosen).toMatchObject({
    status: 'done',
    output: expect.anything(),
  });
  expect(await world.ended(current[0].round_id)).toMatchObject({ state: 'cancelled' });
});

test.runIf(isFullRun)(
  "a step may be a command of the command line's own, or another tool's spelling",
  async ({ world, prompt }) => {
    world.site.script(prompt, { answer: 'Yes.' });
    const steps = [
      { tool: 'chatgpt', args: { prompt }, as: 'round' },
      { tool: 'verify', args: { target: '%{round.id}' }, as: 'checked' },
      { tool: 'oracle status', args: { id: '%{round.id}' }, as: 'seen' },
      { yield: ['%{checked.checks.0.ok}', '%{seen.state}'] },
    ];

    expect(await settledRun(world, await startRun(world, steps))).toMatchObject({ output: [true, 'captured'] });
  },
);
