import { existsSync, lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { gate, isFullRun, MARKED, say } from '../support/fixtures.ts';
import { testAtDesk } from '../tabs/desk.ts';
import { connectMcp, connectMcpAs } from './client.ts';

const test = testAtDesk();

describe('surf mcp', () => {
  test.runIf(isFullRun)(
    'a panel is asked, collected and listed, with each answer told once',
    async ({ world, prompt }) => {
      const { call } = await connectMcp(world);
      const { id } = await call('surf_ask', { prompt, provider: 'chatgpt,claude', quorum: 2, detach: true });
      const collected = await call('surf_result', { id });

      expect(collected).toMatchObject({ id, isError: false, state: 'captured', answered: 2 });
      expect(collected.texts.join().match(/You said/g)).toHaveLength(2);
      expect(await call('surf_status', { id })).toMatchObject({ members: [{ panel_id: id }, { panel_id: id }] });
      expect((await call('surf_rounds', { text: id })).rounds).toHaveLength(2);
      expect(await call('surf_cancel', { id })).toMatchObject({ isError: true, error: { code: 'wrong_state' } });
    },
  );

  test('a client dispatches, disconnects, and collects on a new connection', async ({ world, desk, prompt }) => {
    const answer = gate();
    world.site.script(prompt, { steps: [say('Half'), answer.pause, say(' and "half".'), MARKED] });
    desk.write('src/a.ts', 'export const a = 1;\n');
    const asked = { prompt, files: ['src'], files_root: desk.folder, output: 'answer.md', label: null };
    const first = await connectMcp(world, '--max-wait', '1s');

    const started = await first.call('surf_ask', asked);
    expect(started).toMatchObject({ isError: false, next: expect.stringContaining(started.id) });
    expect(await first.call('surf_ask', { ...asked, detach: true })).toMatchObject({ id: started.id, attached: true });
    expect(first.faults).toEqual([]);
    await first.client.close();

    const second = await connectMcp(world);
    const reports: string[] = [];
    const onprogress = ({ message = '' }) => reports.push(message) && message.includes('awaiting') && answer.open();
    const collected = await second.call('surf_result', { id: started.id }, { onprogress });

    expect(collected).toMatchObject({ state: 'captured', response: 'Half and "half".', isError: false });
    expect(collected.texts[1]).toBe('Half and "half".');
    expect(reports[0]).toContain(started.id);
    expect(desk.read('answer.md')).toBe('Half and "half".\n');
    expect(world.sends(prompt).map(({ text }) => text)).toEqual([expect.stringContaining('export const a = 1;')]);
    const followed = await second.call('surf_follow', { id: started.id, prompt: '-' });
    expect(followed).toMatchObject({ response: 'You said: -', conversation_url: collected.conversation_url });
  });

  test('a long answer is paged, and is collected only by its last page', async ({ world, prompt }) => {
    const answer = '这是一个很长的回答。'.repeat(1500);
    world.site.script(prompt, { steps: [say(answer), MARKED] });
    const [{ call }, program] = await Promise.all([connectMcp(world), connectMcp(world, '--whole-replies', '--http')]);

    const first = await call('surf_ask', { prompt });
    const repeated = await call('surf_ask', { prompt, detach: true });
    const last = await call('surf_more', { cursor: first.next_page.cursor });

    expect([first.response + last.text, last.next_page]).toEqual([answer, undefined]);
    expect(readFileSync(first.next_page.file, 'utf8')).toBe(answer);
    expect(repeated).toMatchObject({ id: first.id, attached: true });
    expect((await call('surf_ask', { prompt, detach: true })).attached).toBe(false);
    expect(await program.call('surf_status', { id: first.id })).toMatchObject({ response: answer, label: null });
    await world.call('delete', { id: first.id });
    await expect.poll(() => existsSync(first.next_page.file)).toBe(false);
  });

  test('sites and models are listed, and Codex gets only the text', async ({ world, prompt }) => {
    const { client, call } = await connectMcpAs('codex-mcp-client', world);
    const json = async (tool: string, input = {}) => JSON.parse((await call(tool, input)).texts[0]);

    const { providers } = await json('surf_sites');
    const { models } = await json('surf_sites', { provider: 'chatgpt' });
    const asked = await call('surf_ask', { prompt });

    expect(providers.length).toBeGreaterThan(1);
    for (const { name, title } of providers) expect(client.getInstructions()).toContain(`${name} (${title})`);
    expect(models).toEqual((await world.call('models')).models);
    expect(asked).toEqual({ isError: false, texts: [expect.not.stringMatching(/null|\[]/), `You said: ${prompt}`] });
    const [row] = (await json('surf_rounds', { text: prompt })).rounds;
    expect(Object.keys(row)).toEqual(['id', 'provider', 'state', 'title', 'created_at', 'chars']);
  });

  test('an answer does not replace a file that was made while it was awaited', async ({ world, desk, prompt }) => {
    const answer = gate();
    world.site.script(prompt, { steps: [answer.pause, say('Late.'), MARKED] });
    const { call } = await connectMcp(world);
    const { id } = await call('surf_ask', { prompt, output: join(desk.folder, 'late.md'), detach: true });
    await expect.poll(() => world.sends(prompt)).toHaveLength(1);
    desk.write('late.md', 'Mine.');
    answer.open();

    expect(await call('surf_result', { id })).toMatchObject({
      response: 'Late.',
      error: { code: 'output_unwritable' },
    });
    expect(await call('surf_result', { id, output: join(desk.folder, 'other.md') })).toMatchObject({ isError: false });
    expect([desk.read('late.md'), desk.read('other.md')]).toEqual(['Mine.', 'Late.\n']);
    // Its file is still owed, which `doctor` would report to a later test.
    await world.call('delete', { id });
  });

  test.runIf(isFullRun)('an image does not replace such a file either', async ({ world, desk, prompt }) => {
    const answer = gate();
    world.site.script(prompt, { steps: [answer.pause, world.site.products.image(), say('Drawn.'), MARKED] });
    const { call } = await connectMcp(world);
    const { id } = await call('surf_ask', { prompt, output_image: join(desk.folder, 'late.png'), detach: true });
    await expect.poll(() => world.sends(prompt)).toHaveLength(1);
    desk.write('late.png', 'Mine.');
    answer.open();

    expect(await call('surf_result', { id })).toMatchObject({ error: { code: 'output_unwritable' } });
    expect(desk.read('late.png')).toBe('Mine.');
    await world.call('delete', { id });
  });

  test('a batch replaces no file, inside another batch or as a step', async ({ world, desk }) => {
    desk.write('mine.txt', 'Mine.');
    const actions = [
      { type: 'go', url: 'https://chatgpt.com/' },
      { type: 'page.save', output: join(desk.folder, 'mine.txt') },
    ];
    const { call } = await connectMcp(world);
    const session = 'batches';

    const nested = await call('surf_browser', {
      command: 'batch',
      input: { session, actions: [{ type: 'batch', actions: JSON.stringify(actions) }] },
    });
    const step = await call('surf_do', { session, definition: { steps: [{ tool: 'batch', args: { actions } }] } });

    expect([nested, step].map(({ error }) => error?.message)).toEqual([
      expect.stringContaining('mine.txt already exists'),
      expect.stringContaining('mine.txt already exists'),
    ]);
    expect(desk.read('mine.txt')).toBe('Mine.');
  });

  test('a cancelled call leaves its round, and bad input gets a code', async ({ world, prompt }) => {
    world.site.script(prompt, { steps: [say('So far'), gate().pause] });
    const { client, call } = await connectMcp(world);
    const stop = new AbortController();

    const waiting = call('surf_ask', { prompt }, { signal: stop.signal, onprogress: () => stop.abort() });

    await expect(waiting).rejects.toThrow('abort');
    const [round] = (await call('surf_rounds', { text: prompt })).rounds;
    await expect.poll(async () => (await call('surf_status', { id: round.id })).state).toBe('awaiting');
    expect((await call('surf_cancel', { id: round.id })).state).toBe('cancelled');
    for (const [tool, input, code] of [
      ['surf_result', { id: round.id }, 'cancelled'],
      ['surf_result', { id: 'nothing' }, 'unknown_round'],
      ['surf_ask', { prompt: ' ' }, 'empty_prompt'],
      ['surf_ask', { prompt, batch: 'x' }, 'bad_usage'],
      ['surf_ask', { prompt, files: ['*.none'] }, 'no_files_matched'],
      ['surf_cancel', {}, 'bad_usage'],
      ['surf_do', { workflow: '-' }, 'bad_usage'],
    ] as const)
      expect(await call(tool, input)).toMatchObject({ isError: true, error: { code } });
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name).filter((name) => !name.startsWith('surf_'))).toEqual([]);
    expect(JSON.stringify(tools)).not.toMatch(/--\w|undefined|request_id/);
  });

  test('every tool is listed in a form that clients take and models can read', async ({ world }) => {
    const { tools } = await (await connectMcp(world, '--tools', 'all', '--web-ai')).client.listTools();
    const fields = tools.flatMap(({ inputSchema }) => Object.values<any>(inputSchema.properties!));
    const fieldsOf = (name: string) => tools.find((tool) => tool.name === name)!.inputSchema.properties;

    expect(tools.filter(({ name }) => !/^\w{1,40}$/.test(name))).toEqual([]);
    // Codex strips every description from a larger schema.
    expect(tools.filter(({ inputSchema }) => JSON.stringify(inputSchema).length > 5000)).toEqual([]);
    expect(fields.filter(({ type, anyOf }) => typeof type !== 'string' && !anyOf)).toEqual([]);
    expect(JSON.stringify(tools)).not.toMatch(/"(\$ref|\$schema|allOf|propertyNames|internal|hasCommas)"/);
    expect(fieldsOf('surf_click')).toMatchObject({
      diff: { description: expect.stringMatching(/^If false: Do not wait/) },
      timeout: { description: expect.stringContaining('milliseconds') },
    });
  });

  test('a workflow is started, approved and collected', async ({ world }) => {
    const { call } = await connectMcp(world);
    const definition = { args: { n: {} }, steps: [{ approve: 'Go?' }, { yield: 'Done %{n}.' }] };
    const { id, error } = await call('surf_do', { definition, args: { n: 1 } });
    expect(error.code).toBe('approval_needed');

    expect(await call('surf_resume', { id })).toMatchObject({
      isError: false,
      state: 'completed',
      response: 'Done 1.',
    });
    expect(await call('surf_workflows', { workflow: 'panel' })).toMatchObject({ scope: 'built-in' });
    expect(await call('surf_workflows', {})).toMatchObject({ playbooks: [{ name: 'page' }] });
    expect(await call('surf_workflows', { playbook: 'page' })).toMatchObject({ ops: [{ name: 'read' }, {}] });
    await world.call('tab.new', { url: 'about:blank' });
    expect(await call('surf_use', { playbook: 'page', op: 'links' })).toMatchObject({ state: 'completed' });
  });

  test("--web-ai adds agbrowse's names", async ({ world, prompt }) => {
    const answer = gate();
    world.site.script(`[SYSTEM]\n${prompt}`, { steps: [answer.pause, say('Done.'), MARKED] });
    const { client, call } = await connectMcp(world, '--web-ai');

    const { sessionId, status } = await call('web_ai_submit_prompt', {
      prompt,
      system: prompt,
      provider: 'chatgpt',
      inlineOnly: true,
    });
    const early = await call('web_ai_wait_response', { sessionId, timeout: 0.1 });
    answer.open();

    expect([status, early]).toMatchObject(['sent', { status: 'timeout', sessionId, isError: false }]);
    for (const tool of ['web_ai_wait_response', 'web_ai_session_resume'])
      expect(await call(tool, { sessionId })).toMatchObject({ status: 'complete', answerText: 'Done.' });
    expect((await call('web_ai_copy_markdown', {})).answerText).toBe('Done.');
    expect((await call('web_ai_doctor', {})).status).toBe('ready');
    const refused = await call('web_ai_submit_prompt', { prompt, vendor: 'other' });
    expect(refused).toMatchObject({ isError: true, error: { errorCode: 'provider.runtime-disabled' } });
    expect(JSON.stringify(await client.listTools())).not.toContain('undefined');
  });

  test("config speaks each client's format, and copies no password", async ({ world }) => {
    const env = { SURF_REDIS_URL: 'redis://:hunter2@127.0.0.1:1' };

    const [codex, vscode] = await Promise.all(
      ['codex', 'vscode'].map((name) => world.surf(['mcp', 'config', name], { env })),
    );

    expect(codex!.stdout).toMatch(
      /^\[mcp_servers.surf]\ncommand = ".+"\nargs = \[.+]\ntool_timeout_sec = 120\n\n\[mcp_servers.surf.env]\n/,
    );
    expect(vscode!.json.servers.surf).toMatchObject({ type: 'stdio', env: { SURF_HOME: world.paths.home } });
    expect(codex!.stdout + codex!.stderr).not.toContain('hunter2');
    expect(codex!.stderr).toContain('SURF_REDIS_URL');
  });
});

describe('surf skills', () => {
  test('install writes scripts that work without surf on PATH, and keeps what is there', async ({ desk }) => {
    const skill = join(desk.folder, "it's here/surf/SKILL.md");
    const install = async (flags = '') =>
      (await desk.run(`surf skills install --target "it's here" --json ${flags}`)).json;

    expect((await install()).status).toBe('installed');
    expect((await desk.run('surf skills get core --full')).stdout).toContain(readFileSync(skill, 'utf8'));
    const ran = await desk.run('./sanity.sh >&2 && ./run.sh tab.list --json', "it's here/surf");
    expect([ran.code, ran.json], ran.stderr).toEqual([0, await desk.list()]);
    expect((await desk.run('SURF_WEBGPT_SANITY_TAB_ID=1 ./sanity.sh', "it's here/surf")).code).toBe(1);

    writeFileSync(skill, 'Mine');
    expect([(await install()).status, readFileSync(skill, 'utf8')]).toEqual(['kept', 'Mine']);
    await install('--force --link');
    expect([lstatSync(skill).isSymbolicLink(), existsSync(skill)]).toEqual([true, true]);
  });
});
