import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, isFullRun, MARKED, say } from '../support/fixtures.ts';
import { answered, NEW_CHAT, testAtDesk, type Desk } from '../tabs/desk.ts';

const test = testAtDesk();
const TOO_MANY = { status: 429, detail: 'Too many requests' };
const META = 'RESP.md.meta.json';
const SUBMIT = 'surf webgpt.submit --input REQ.md --output RESP.md';

const has = (desk: Desk, name: string) => existsSync(join(desk.folder, name));
const eventsIn = (desk: Desk, name: string) =>
  desk
    .read(name)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

describe('webgpt.submit', () => {
  test('writes every file, and extract writes the same answer again', async ({ world, desk, prompt }) => {
    const [tab] = [await desk.openChat(), await desk.open(NEW_CHAT)];
    desk.write('.webgpt/01_request.md', `\uFEFF${prompt}\r\n\r\nSee /api/memory/recall.\r\n`);
    world.site.script(prompt, { answer: '# Verdict\n\nPASS' });

    const { code, stderr } = await desk.run(`surf webgpt.submit \\
      --input .webgpt/01_request.md --output .webgpt/02_response.md \\
      --raw-output .webgpt/02_response.raw.md --meta-output .webgpt/02_response.meta.json \\
      --sentinel auto --stable-polls 3 --timeout 900 --tab-id ${tab.id} --expect-url "${tab.url}"`);

    expect([code, stderr]).toEqual([0, expect.stringMatching(/Warning: .* local paths.*\/api\/memory\/recall\n/)]);
    const [sent] = world.sends(prompt);
    const meta = desk.json('.webgpt/02_response.meta.json');
    expect(meta).toMatchObject({
      status: 'completed',
      proof_status: 'response_proven',
      submitted_to_chatgpt: true,
      requested_tab_id: tab.id,
      controlled_tab_id: tab.id,
      tab_identity_preflight: { ok: true, expected_url: tab.url },
      conversation_url: tab.url,
      raw_contains_sentinel: true,
      clean_contains_sentinel: false,
      focus_changed: false,
      focus_invariant_ok: true,
      transport_degraded: false,
      timeout_s: 900,
    });
    expect(desk.read('.webgpt/02_response.md')).toBe('# Verdict\n\nPASS\n');
    expect(desk.read('.webgpt/02_response.raw.md')).toBe(`${sent!.answer}\n`);
    expect(desk.read('.webgpt/02_response.md.submitted.md')).toBe(`${sent!.text}\n`);
    expect(desk.json('.webgpt/02_response.md.receipt.json')).toMatchObject({
      status: 'submitted_to_chatgpt',
      sentinel: meta.sentinel,
    });
    expect(desk.json('.webgpt/webgpt_inflight.json')).toMatchObject({
      submitted_to_chatgpt: true,
      requested_tab_id: tab.id,
      output: meta.output,
    });
    expect(desk.json('.webgpt/webgpt_heartbeat.json')).toMatchObject({
      assistant_message_sha256: createHash('sha256').update(sent!.answer).digest('hex'),
      assistant_sentinel_seen: true,
    });

    const extracted = await desk.run(`surf webgpt.extract --tab-id ${tab.id} --sentinel '${meta.sentinel}' \\
      --output .webgpt/recovered-response.md --raw-output .webgpt/recovered-response.raw.md \\
      --meta-output .webgpt/recovered-response.meta.json`);

    expect(extracted.code).toBe(0);
    expect(desk.read('.webgpt/recovered-response.raw.md')).toBe(`${sent!.answer}\n`);
    expect(desk.json('.webgpt/webgpt_inflight.json').output).toBe(meta.output);
    expect(world.sends(prompt)).toHaveLength(1);
  });

  test('killed mid-answer, it still gets its files, and meanwhile no older answer passes for its own', async ({
    world,
    desk,
    prompt,
  }) => {
    const [tab, slow] = [await desk.openChat(), gate()];
    for (const name of ['RESP.md', 'RESP.md.raw.md', META]) desk.write(name, 'Of an earlier round.');
    desk.write('REQ.md', prompt);
    world.site.script(prompt, { steps: [say('Half, '), slow.pause, say('whole.'), MARKED] });
    const { child, done } = desk.start(`${SUBMIT} --url "${tab.url}" --no-activate`);
    await expect
      .poll(() => has(desk, 'webgpt_heartbeat.json') && desk.json('webgpt_heartbeat.json'))
      .toMatchObject({ assistant_tail_excerpt: 'Half, ', assistant_sentinel_seen: false, assistant_turn_index: 1 });

    child.kill('SIGKILL');
    await done;
    expect(['RESP.md', 'RESP.md.raw.md', META].filter((name) => has(desk, name))).toEqual([]);
    expect((await desk.run('surf webgpt.recover --artifact-dir . --json')).json).toMatchObject({
      state: 'submitted_to_chatgpt',
    });
    if (isFullRun) world.signal('daemon', 'SIGKILL');
    slow.open();

    await expect.poll(() => has(desk, META)).toBe(true);
    expect([desk.read('RESP.md'), desk.json(META).proof_status]).toEqual(['Half, whole.\n', 'response_proven']);
    const snapshots = eventsIn(desk, 'webgpt_heartbeat.events.jsonl').filter(
      ({ event }) => event === 'assistant_snapshot',
    );
    expect(snapshots.map(({ assistant }) => assistant.message_chars)).toContain('Half, '.length);
    expect(world.sends(prompt)).toHaveLength(1);
  });

  test('a person who changes tabs and back makes it degraded evidence, and no less proven', async ({
    world,
    desk,
    prompt,
  }) => {
    const [home] = await world.person.tabs();
    const [tab, other, slow] = [await desk.openChat(), await desk.open('about:blank#mail'), gate()];
    desk.write('REQ.md', prompt);
    world.site.script(prompt, { steps: [say('Fine.'), slow.pause, MARKED] });
    const { done } = desk.start(`${SUBMIT} --tab-id ${tab.id} --no-activate`);
    await expect.poll(() => world.sends(prompt)).toHaveLength(1);

    await desk.bringForward(other);
    await expect
      .poll(() => world.call('rounds', { text: prompt }))
      .toMatchObject({ rounds: [{ focus_changed: true }] });
    await desk.bringForward(home!);
    slow.open();

    expect(await done).toMatchObject({ code: 0 });
    const meta = desk.json(META);
    expect(meta).toMatchObject({
      status: 'recovered_focus_changed',
      proof_status: 'response_proven',
      transport_degraded: true,
      focus_invariant_ok: false,
      focus_stolen_mid_submit: true,
      focus_drift_warning: expect.any(String),
      active_tab_after: meta.active_tab_before,
    });
  });

  test('a refusal has a meta that says why, and costs no earlier answer', async ({ world, desk, prompt }) => {
    const [tab] = [await desk.openChat(), await desk.open(NEW_CHAT)];
    desk.write('REQ.md', `${prompt} See ~/notes/plan.md`);
    desk.write('RESP.md', 'Kept.');
    const refusals: [string, number, string][] = [
      [`--tab-id ${tab.id} --no-activate`, 1, 'ambiguous_tab'],
      [`--tab-id ${tab.id} --expect-url ${NEW_CHAT}`, 10, 'url_mismatch'],
      ['--no-activate', 2, 'bad_usage'],
      ['--create-tab --no-warn-only', 2, 'bad_usage'],
    ];

    for (const [flags, code, failure] of refusals) {
      rmSync(join(desk.folder, META), { force: true });
      expect([flags, (await desk.run(`${SUBMIT} ${flags}`)).code]).toEqual([flags, code]);
      expect(desk.json(META)).toMatchObject({
        failure,
        proof_status: 'not_submitted',
        submitted_to_chatgpt: false,
        controlled_tab_id: null,
      });
    }

    expect(await desk.run('surf webgpt.submit --input REQ.md --output REQ.md --create-tab')).toMatchObject({ code: 2 });
    expect([desk.read('RESP.md'), desk.json('RESP.md.receipt.json').status]).toEqual(['Kept.', 'prepared_prompt']);
    expect((await world.call('rounds', { text: prompt })).rounds).toEqual([]);
  });

  test('a rate limit is waited out once and then reported, with the tab left where it was', async ({
    world,
    desk,
    prompt,
  }) => {
    const tab = await desk.openChat();
    desk.write('REQ.md', prompt);
    world.site.script(prompt, { rejections: [TOO_MANY, TOO_MANY] });

    const { code } = await desk.run(
      `SURF_WEBGPT_RATE_LIMIT_WAIT_SECONDS=1 ${SUBMIT} --tab-id ${tab.id} --expect-url ${tab.url} --no-activate`,
    );

    expect([code, world.sends(prompt), await desk.urlOf(tab)]).toEqual([1, [], tab.url]);
    expect(desk.json(META)).toMatchObject({
      proof_status: 'rate_limited',
      chatgpt_too_many_requests_detected: true,
      chatgpt_rate_limit: { wait_seconds: 1, retry_attempted: true, exhausted: true, error: expect.any(String) },
    });
  });

  test("a project that another tool bound is found from the folder, and follows its conversation's rollover", async ({
    world,
    desk,
    prompt,
  }) => {
    const tab = await desk.openChat(undefined, true);
    const binding = join(world.env.HOME!, '.pi/webgpt-projects/personas.json');
    desk.write(binding, JSON.stringify({ tab_id: String(tab.id), conversation_url: tab.url }));
    desk.write('agents/.ask/browser-oracles.yaml', 'version: 1\nwebgpt:\n  default: personas\n');
    desk.write('agents/mathematics/REQ.md', prompt);

    const { code } = await desk.run(`${SUBMIT} --no-activate`, 'agents/mathematics');

    const url = `${NEW_CHAT}c/${world.sends(prompt)[0]!.conversationId}`;
    expect([code, await desk.urlOf(tab), desk.json(binding).conversation_url]).toEqual([0, url, url]);
    expect(desk.json(`agents/mathematics/${META}`)).toMatchObject({
      conversation_max_length_detected: true,
      conversation_max_length_rollover: {
        from_tab_id: tab.id,
        to_tab_id: tab.id,
        from_url: tab.url,
        to_url: url,
        error: null,
      },
    });
  });

  test('with no tab named it opens one and remembers it, rather than pick one of the person', async ({
    world,
    desk,
    prompt,
  }) => {
    const theirs = await desk.openChat();
    const tabOf = async (flags: string) => {
      desk.write('REQ.md', prompt);
      return (await desk.run(`SURF_WEBGPT_TAB_STATE=state ${SUBMIT} ${flags} --json`)).json.controlled_tab_id;
    };

    const ids = [await tabOf(''), await tabOf('--create-tab --timeout 900'), await tabOf('')];
    if (isFullRun) expect(ids).not.toContain(await tabOf('--no-remember'));

    expect([ids[2], Number(desk.read('state'))]).toEqual([ids[0], ids[0]]);
    expect(new Set([...ids, theirs.id]).size).toBe(3);
    expect(world.site.conversations.get(theirs.conversationId)!.turns).toHaveLength(1);
  });
});

describe('webgpt.recover', () => {
  const SENTINEL = '<<<WEBGPT_DONE:20260512T132258Z:5eed5eed>>>';

  test("completes the folder of another tool's orphan from its tab, and sends nothing", async ({ world, desk }) => {
    const tab = await desk.openChat([{ prompt: `Go.\n\n${SENTINEL}`, updates: answered(`Done.\n\n${SENTINEL}`) }]);
    const paths = { output: 'old/out.md', raw_output: 'old/out.raw.md', meta_output: 'old/out.meta.json' };
    desk.write(
      'round/webgpt_inflight.json',
      JSON.stringify({ ...paths, sentinel: SENTINEL, submitted_to_chatgpt: true, requested_tab_id: String(tab.id) }),
    );
    desk.write('round/out.md.submitted.md', 'As it was sent.');
    const sends = world.site.ledger.length;

    expect(await desk.run('surf webgpt.recover --artifact-dir round --finalize')).toMatchObject({ code: 0 });

    expect(['out.md', 'out.raw.md', 'out.md.submitted.md'].map((name) => desk.read(`round/${name}`))).toEqual([
      'Done.\n',
      `Done.\n\n${SENTINEL}\n`,
      'As it was sent.',
    ]);
    expect(desk.json('round/out.meta.json')).toMatchObject({
      proof_status: 'response_proven',
      controlled_tab_id: tab.id,
    });
    expect(world.site.ledger).toHaveLength(sends);
  });

  test.for<[string, Record<string, string>, string]>([
    ['a marker that is cut short', { 'webgpt_inflight.json': '{"sentinel": "<<' }, 'webgpt_inflight.json is damaged'],
    [
      'only the submitted prompt',
      { 'out.md.submitted.md': 'Go.' },
      'NEEDS_ATTENTION: missing_webgpt_transport_artifacts',
    ],
    [
      'a prompt that was only prepared',
      { 'out.md.receipt.json': JSON.stringify({ sentinel: SENTINEL, submitted_to_chatgpt: false }) },
      'does not say that the site took',
    ],
  ])('names a folder with %s, and leaves it as it was', async ([, files, complaint], { desk }) => {
    for (const [name, text] of Object.entries(files)) desk.write(`round/${name}`, text);

    const { code, stderr } = await desk.run('surf webgpt.recover --artifact-dir round --finalize');

    expect([code, stderr]).toEqual([1, expect.stringContaining(complaint)]);
    expect(
      Object.fromEntries(readdirSync(join(desk.folder, 'round')).map((name) => [name, desk.read(`round/${name}`)])),
    ).toEqual(files);
  });

  test.runIf(isFullRun)(
    'completes a round that timed out, in a folder that has been moved',
    async ({ world, desk, prompt }) => {
      const [tab, slow] = [await desk.openChat(), gate()];
      desk.write('first/REQ.md', prompt);
      world.site.script(prompt, { steps: [say('Half, '), slow.pause, say('whole.'), MARKED] });

      expect(await desk.run(`${SUBMIT} --tab-id ${tab.id} --timeout 8`, 'first')).toMatchObject({ code: 1 });
      expect(desk.json(`first/${META}`)).toMatchObject({
        proof_status: 'submitted_no_response_proof',
        raw_contains_sentinel: false,
      });
      expect([has(desk, 'first/RESP.md'), desk.read('first/RESP.md.raw.md')]).toEqual([
        false,
        expect.stringMatching(/^Half,/),
      ]);
      cpSync(join(desk.folder, 'first'), join(desk.folder, 'moved'), { recursive: true });
      slow.open();

      expect(await desk.run('surf webgpt.recover --artifact-dir moved --finalize')).toMatchObject({ code: 0 });
      expect([desk.read('moved/RESP.md'), world.sends(prompt).length]).toEqual(['Half, whole.\n', 1]);
    },
  );
});

describe('the checks', () => {
  test('preflight knows a tab by its address or title, and fails closed on a bare id among several', async ({
    world,
    desk,
  }) => {
    const [tab] = [await desk.openChat(), await desk.open(NEW_CHAT)];
    await world.person.evaluate(tab, `document.title = 'Visual review 3'`);
    await expect.poll(desk.list).toContainEqual(expect.objectContaining({ title: 'Visual review 3' }));

    const [byUrl, byTitle, byBoth, bare] = await Promise.all(
      [
        `--url "${tab.url}"`,
        `--tab-id ${tab.id} --expect-title "visual review"`,
        `--tab-id ${tab.id} --expect-url "${tab.url}"`,
        `--tab-id ${tab.id}`,
      ].map((flags) => desk.run(`surf webgpt.preflight ${flags} --no-activate --json`)),
    );

    const passed = { code: 0, json: { ok: true, tab_id: tab.id, foreground_controlled_user_visible: false } };
    expect([byUrl, byTitle, byBoth]).toMatchObject([passed, passed, passed]);
    expect(bare).toMatchObject({ code: 1, json: { ok: false, error: { code: 'ambiguous_tab' } } });
  });

  test('each passes on a healthy tab, as the manual spells it', async ({ world, desk }) => {
    const tab = await desk.openChat();
    const named = `--tab-id ${tab.id} --expect-url "${tab.url}"`;
    const lines = [
      `surf webgpt.tab-id-background-sanity --tab-id ${tab.id}`,
      `surf webgpt.roundtrip-preflight ${named} --no-activate --timeout 60 --json`,
      `surf webgpt.no-activate-sanity --tab-id ${tab.id} --output-dir noact`,
      `surf webgpt.monitoring-sanity ${named} --json`,
      ...(isFullRun
        ? [
            `surf webgpt.sanity --output-dir sanity --timeout 900 --tab-id ${tab.id}`,
            `surf webgpt.tab-id-background-sanity --url "${tab.url}"`,
            `surf webgpt.no-activate-sanity --url "${tab.url}"`,
            'surf webgpt.monitoring-sanity --json',
            'surf webgpt.e2e-sanity --json',
          ]
        : []),
      `surf webgpt.e2e-sanity ${named} --no-activate --json`,
    ];
    const results = [];

    for (const line of lines) results.push({ line, ...(await desk.run(line)) });

    expect(results.filter(({ code }) => code !== 0)).toEqual([]);
    expect(readdirSync(results[1]!.json.output_dir)).toEqual(
      expect.arrayContaining([
        'request.md',
        'response.raw.md',
        'focus-after.json',
        'tab-list.json',
        'roundtrip-preflight.json',
      ]),
    );
    expect(desk.read('noact/screenshot.png').slice(1, 4)).toBe('PNG');
    expect(Object.keys(results.at(-1)!.json.scenarios)).toEqual(['explicit_target', 'create_tab']);
    expect(world.site.conversations.get(tab.conversationId)!.turns).toHaveLength(isFullRun ? 7 : 5);
  });

  test('a round trip whose answer lacks the sentinel fails', async ({ world, desk }) => {
    world.site.script('Reply with the word', { steps: [say('pong')] });

    const { code, json } = await desk.run('surf webgpt.roundtrip-preflight --create-tab --json');
    world.site.script('Reply with the word', {});

    expect([code, json.failures, json.proof_status]).toEqual([1, ['missing_sentinel'], 'submitted_no_response_proof']);
  });
});

describe.runIf(isFullRun)('in the full run', () => {
  test('a closed project tab is reopened or forgotten only when that is asked for', async ({ world, desk, prompt }) => {
    const tab = await desk.openChat();
    const [{ file }] = (await world.call('bind', { name: 'oc-personas', tab_id: tab.id, dir: desk.folder })).projects;
    const line = `${SUBMIT} --project oc-personas --no-activate`;
    desk.write('REQ.md', prompt);
    desk.write('agents/mathematics/notes', '');
    const closeIt = async () => {
      await world.person.close(await world.person.siteTab());
      await expect.poll(desk.list).toHaveLength(1);
    };
    expect(await desk.run(`${SUBMIT} --browser-oracle-from agents/mathematics --no-activate`)).toMatchObject({
      code: 0,
    });
    await closeIt();

    expect(await desk.run(line)).toMatchObject({ code: 1 });
    expect(await desk.run(`SURF_BROWSER_ORACLE_CREATE_MISSING=1 ${line}`)).toMatchObject({ code: 0 });
    await closeIt();
    expect(await desk.run(`SURF_BROWSER_ORACLE_PRUNE_MISSING=1 ${line}`)).toMatchObject({ code: 1 });

    expect(existsSync(file)).toBe(false);
    expect(world.sends(prompt).map(({ conversationId }) => conversationId)).toEqual([
      tab.conversationId,
      tab.conversationId,
    ]);
  });

  test('a prompt that is still queued at the timeout is cancelled, so that not_submitted stays true', async ({
    world,
    desk,
    prompt,
  }) => {
    desk.write('REQ.md', prompt);
    await world.call('account', { action: 'pause' });

    const { code } = await desk.run(`${SUBMIT} --create-tab --timeout 1`);
    await world.call('account', { action: 'resume' });

    expect([code, desk.json(META).proof_status]).toEqual([1, 'not_submitted']);
    expect(await world.status(desk.json(META).round_id)).toMatchObject({ state: 'cancelled', sent: 'no' });
  });

  test('a signed-out tab hands over to the person, and the files are completed once they are back', async ({
    world,
    desk,
    prompt,
  }) => {
    const tab = await desk.openChat();
    desk.write('REQ.md', prompt);
    world.site.set({ access: 'login' });

    expect(await desk.run(`${SUBMIT} --tab-id ${tab.id}`)).toMatchObject({ code: 4 });
    expect(desk.json(META)).toMatchObject({
      status: 'needs_attention',
      failure: 'signed_out',
      proof_status: 'not_submitted',
    });
    await world.person.evaluate(tab, `document.querySelector('form').submit()`);

    await expect.poll(() => has(desk, META) && desk.json(META).proof_status).toBe('response_proven');
    expect(world.sends(prompt)).toMatchObject([{ conversationId: tab.conversationId }]);
  });

  test('SURF_WEBGPT_ABORT_ON_FOCUS_STEAL stops the round when the person changes tabs', async ({
    world,
    desk,
    prompt,
  }) => {
    const [tab, other] = [await desk.openChat(), await desk.open('about:blank#mail')];
    desk.write('REQ.md', prompt);
    world.site.script(prompt, { steps: [say('Half'), gate().pause] });
    const { done } = desk.start(`SURF_WEBGPT_ABORT_ON_FOCUS_STEAL=1 ${SUBMIT} --tab-id ${tab.id} --no-activate`);
    await expect.poll(() => world.sends(prompt)).toHaveLength(1);

    await desk.bringForward(other);

    expect([(await done).code, desk.json(META).proof_status]).toEqual([1, 'degraded_focus']);
  });
});
