import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { startWeb } from '../browser/web.ts';
import { gate, say } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { answered, testAtDesk } from '../tabs/desk.ts';
import { TOKEN } from './project.ts';

const test = testAtDesk();
const web = await startWeb();
afterAll(() => web.close());

const sentFor = (world: World, prompt: string): string[] => world.sends(prompt).map(({ text }) => text);
const pageThatSays = (text: string): string => web.page(`<title>About ${text}</title><p>${text}</p>`);

describe('the site is sent', () => {
  test('what is piped to ask and to follow, and a secret only once it is allowed', async ({ world, desk, prompt }) => {
    desk.write('a.js', 'const a = 1;');
    desk.write('b.js', 'const b = 2;');

    const asked = await desk.run(`echo '${prompt}' | surf ask --files a.js b.js --json`);
    const follow = `echo ${TOKEN} | surf follow ${asked.json.id} 'Next ${prompt}'`;
    expect((await desk.run(follow)).code).toBe(2);
    const followed = await desk.run(`${follow} --allow-file -`);

    expect(sentFor(world, prompt)).toEqual([expect.stringMatching(/const a = 1;[^]+const b = 2;/)]);
    expect(sentFor(world, `Next ${prompt}`)).toEqual([expect.stringContaining(TOKEN)]);
    expect(followed.stderr).toContain('Piped in: 41 bytes');
  });

  test("what is piped to a workflow's first round, and to a submit", async ({ world, desk, prompt }) => {
    desk.write('request.md', prompt);

    const refused = await desk.run(`echo ${TOKEN} | surf do 'ask "${prompt}"'`);
    await desk.run(`echo 'The %{diff}' | surf do 'ask "${prompt}"'`);
    await desk.run(`echo 'The %{diff}' | surf webgpt.submit --input request.md --output out.md --create-tab`);
    const loop = await desk.run(`echo Next | { (surf do 'sleep 1ms' >&2); cat; }`);

    expect(sentFor(world, prompt)).toEqual(Array(2).fill(expect.stringContaining('\nThe %{diff}\n')));
    expect([refused.code, loop.stdout]).toEqual([2, 'Next\n']);
  });

  test('input that reaches a socket late, or else the command fails', async ({ world, desk, prompt }) => {
    await world.call('account', { action: 'pause' });
    const inTime = desk.start(`surf ask '${prompt}'`);
    await expect.poll(() => inTime.output.stderr).toContain('Round');
    inTime.child.stdin.end('The diff');
    await expect.poll(() => inTime.output.stderr).toContain('Piped in');
    await world.call('account', { action: 'resume' });
    expect((await inTime.done).code).toBe(0);
    expect(sentFor(world, prompt)).toEqual([expect.stringContaining('\nThe diff\n')]);

    const [late, held] = [`Late ${prompt}`, gate()];
    world.site.script(late, { steps: [held.pause, ...answered('Without it.')] });
    const tooLate = desk.start(`surf ask '${late}'`);
    await expect.poll(() => world.sends(late).length).toBe(1);
    const [id] = /(?<=Round )\w+/.exec(tooLate.output.stderr)!;
    await expect.poll(async () => (await world.status(id)).sent).toBe('yes');
    tooLate.child.stdin.end('The diff');
    held.open();
    expect(await tooLate.done).toMatchObject({ code: 1, stdout: 'Without it.\n' });
  });

  test("the session's page and not the front tab, from the command line, MCP and a run", async ({
    world,
    desk,
    prompt,
  }) => {
    await desk.bringForward(await desk.open(pageThatSays('my bank')));
    await desk.run(`surf go ${pageThatSays('otters')} --session work`);
    const { call } = await connectMcp(world);

    const [typed, overMcp] = await Promise.all([
      desk.run(`SURF_SESSION=work surf ask '${prompt}' --with-page`),
      call('surf_ask', { prompt, with_page: true, session: 'work', label: 'mcp' }),
      desk.run(`surf do 'ask "${prompt}" --with-page' --session work`),
    ]);
    const lost = await desk.run(`SURF_SESSION=none surf ask '${prompt}' --with-page --json`);

    expect(sentFor(world, prompt)).toEqual(Array(3).fill(expect.stringContaining('## Page: About otters')));
    expect(typed.stderr).toContain('Page: About otters (http://127.0.0.1');
    expect(overMcp.context_summary).toContain('Page: About otters');
    expect(lost.json.error.code).toBe('unknown_session');
  });

  test('a read that is piped into ask, and nothing if it read nothing', async ({ world, desk, prompt }) => {
    const pipe = (url: string) => desk.run(`surf do 'go ${url} | page.text | ask "${prompt}"' --session pipe`);

    const [full, empty] = [await pipe(pageThatSays('Beavers %{build} dams.')), await pipe(web.page(''))];

    expect(sentFor(world, prompt)).toEqual([expect.stringContaining('\nBeavers %{build} dams.\n')]);
    expect([full.code, empty.code, empty.stderr]).toEqual([0, 1, expect.stringContaining('The context is empty')]);
  });

  test("a read that is piped into another tool's spelling of a round", async ({ world, desk, prompt }) => {
    await desk.run(
      `surf do 'go ${pageThatSays('voles')} | page.text | web-ai query --prompt "${prompt}"' --session spelt`,
    );

    expect(world.site.ledger.filter(({ text }) => text.includes(prompt))).toMatchObject([
      { text: expect.stringContaining('\nvoles\n') },
    ]);
  });

  test('at each site of a repeated --provider', async ({ world, desk, prompt }) => {
    const { json } = await desk.run(`surf ask '${prompt}' --provider chatgpt --provider claude --json`);

    expect([json.answered, world.sends(prompt).length]).toEqual([2, 2]);
  });

  test("none of a cancelled command's prompts, and only the account's that a hint resumes", async ({
    world,
    desk,
    prompt,
  }) => {
    await world.call('account', { action: 'pause' });
    const series = (await desk.run(`surf ask '${prompt}' --follow-up Two --follow-up Three --detach --json`)).json;
    const [here, elsewhere] = [await world.ask(`Here ${prompt}`), await world.ask(prompt, { provider: 'claude' })];

    expect((await desk.run(`surf cancel ${series.id} --json`)).json).toMatchObject({
      id: series.id,
      state: 'cancelled',
    });
    await desk.run(/surf account resume.*/.exec((await world.status(here)).waiting!.message)![0]);

    expect((await world.ended(here)).state).toBe('captured');
    for (const id of series.earlier_ids) expect((await world.status(id)).state).toBe('cancelled');
    expect((await world.status(elsewhere)).waiting?.message).toContain('paused');
    expect(world.sends(prompt)).toEqual([]);
    await world.call('cancel', { id: elsewhere });
    await world.call('account', { action: 'resume' });
  });

  test("no more of a continued answer once the first part's id is cancelled", async ({ world, prompt }) => {
    world.site.script(prompt, { steps: [say('One, tw'), { kind: 'end', how: 'max_tokens' }] });
    world.site.script('Your last answer was cut off', { steps: [gate().pause] });
    const id = await world.ask(prompt, { auto_continue: true });
    await expect.poll(async () => (await world.status(id)).state).toBe('failed');

    await world.call('cancel', { id });

    expect(await world.ended(id)).toMatchObject({ state: 'cancelled', parent_id: id });
  });
});

test('a browser command takes - and <(…) for a file, and saves no picture under a false name', async ({ desk }) => {
  const run = (line: string) => desk.run(`export SURF_SESSION=files; ${line}`);
  await run(`surf go ${web.page('<input type="file">')}`);

  await run('surf upload input <(echo uploaded)');
  const read = await run(`echo 'document.querySelector("input").files[0].text()' | surf js --file -`);

  expect(read.stdout).toContain('uploaded');
  for (const [command, name] of [
    ['screenshot', 'x.pdf'],
    ['screenshot --format jpeg', 'x.png'],
    ['record', 'x.mp4'],
    ['annotate', 'x.jpg'],
  ]) {
    expect((await run(`surf ${command} --output ${name} --json`)).json.error.code).toBe('bad_usage');
    expect(existsSync(join(desk.folder, name!))).toBe(false);
  }
});

describe('over MCP', () => {
  test("an HttpOnly cookie's value is given by no way, unless the server allows it", async ({ world, desk }) => {
    const session = 'cookies';
    await world.call('go', { url: pageThatSays('cookies'), session });
    await world.call('cookie.set', { name: 'sid', value: 'hidden-value', http_only: true, session });
    await world.call('cookie.set', { name: 'theme', value: 'dark', session });
    const { call } = await connectMcp(world);
    const browser = (command: string, input = {}) => call('surf_browser', { command, input: { ...input, session } });

    const replies = [
      await browser('cookie.list'),
      await browser('cookie.get', { name: 'sid' }),
      await browser('batch', { actions: [{ type: 'cookie.list' }] }),
      await call('surf_do', { workflow: 'cookie.get sid', session }),
    ];

    for (const reply of replies) expect(JSON.stringify(reply)).toContain('[redacted]');
    expect(JSON.stringify(replies)).not.toContain('hidden-value');
    expect(replies[0].texts[0]).toContain('theme=dark');
    expect((await browser('network', { reveal: true })).error.hint).toContain('surf mcp --reveal');
    expect((await call('surf_do', { workflow: 'net --reveal', session })).error.message).toContain('shows no cookies');
    const trusted = await connectMcp(world, '--reveal');
    const input = { name: 'sid', session };
    expect((await trusted.call('surf_browser', { command: 'cookie.get', input })).value).toBe('hidden-value');
    expect((await desk.run(`surf cookie.get sid --session ${session}`)).stdout).toBe('hidden-value\n');
  });

  test('no file is replaced, and the same call still finds its round', async ({ world, desk, prompt }) => {
    desk.write('mine.png', 'Mine');
    const [mine, output] = [join(desk.folder, 'mine.png'), join(desk.folder, 'answer.md')];
    const { call } = await connectMcp(world);
    const { id } = await call('surf_ask', { prompt, output, detach: true });
    await world.ended(id);

    expect(await call('surf_ask', { prompt, output, detach: true })).toMatchObject({ id, attached: true });
    expect(await call('surf_result', { id, output })).toMatchObject({ isError: false });
    for (const [tool, input] of [
      ['surf_ask', { prompt, output: mine }],
      ['surf_ask', { prompt, output: mine, provider: 'chatgpt,claude' }],
      ['surf_ask', { prompt, download_dir: desk.folder }],
      ['surf_follow', { id, prompt, output_image: mine }],
      ['surf_result', { id, output: mine }],
      ['surf_result', { id, output_dir: desk.folder }],
      ['surf_screenshot', { file: mine }],
      ['surf_browser', { command: 'page.save', input: { output: mine } }],
      ['surf_browser', { command: 'batch', input: { actions: [{ type: 'screenshot', output: mine }] } }],
      ['surf_do', { workflow: 'screenshot --output %{to}', args: { to: mine } }],
      ['surf_do', { workflow: `ask "${prompt}" --output ${mine}` }],
    ] as const)
      expect(await call(tool, input), tool).toMatchObject({ isError: true, error: { code: 'output_unwritable' } });
    const twice = `go ${pageThatSays('twice')}${` | page.save --output ${desk.folder}/new.html`.repeat(2)}`;
    expect(await call('surf_do', { workflow: twice, session: 'twice' })).toMatchObject({ state: 'completed' });
    expect([desk.read(mine), desk.read(output), world.sends(prompt).length]).toEqual([
      'Mine',
      `You said: ${prompt}\n`,
      1,
    ]);
  });
});
