import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  chmodSync,
  cpSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { commands, type CommandName } from '../../src/contract/index.ts';
import { engineView } from '../../src/contract/views/engine.ts';
import { MAX_PROMPT_BYTES } from '../../src/base/limits.ts';
import { roundView, type Receipt } from '../../src/contract/rounds/views.ts';
import { gate, MARKED, say, test } from '../support/fixtures.ts';
import { jsonLines, onTerminal, start, SURF, unprivileged } from './shell.ts';

describe('bad input is refused with a code and a hint, and nothing is queued', () => {
  const latin1 = Buffer.from('fine\ncafé', 'latin1');

  test.for<[args: string[], code: string, message: string, stdin?: string | Buffer]>([
    [['ask', ''], 'empty_prompt', 'empty'],
    [['ask'], 'empty_prompt', 'empty', ' \r\n\t'],
    [['ask'], 'prompt_too_large', '2 MB', `${'é'.repeat(MAX_PROMPT_BYTES / 2)}!`],
    [['ask', '--input', '/dev/zero'], 'prompt_too_large', '2 MB'],
    [['ask', '--input', 'absent.txt'], 'input_unreadable', 'absent.txt cannot be read: there is no such file'],
    [['ask', '--input', '.'], 'input_unreadable', 'it is a folder'],
    [['ask', '--input', 'latin1.txt'], 'input_not_text', 'latin1.txt is not UTF-8 or UTF-16 text: line 2'],
    [['ask'], 'input_not_text', 'stdin is not UTF-8', Buffer.from('no BOM', 'utf16le')],
    [['ask', 'Hi', '--input', 'latin1.txt'], 'bad_usage', 'not both'],
    [['ask', 'Hi', '--output', '.'], 'output_unwritable', 'it is a folder'],
    [['ask', 'Hi', '--output', 'new/'], 'output_unwritable', 'it is a folder'],
    [['ask', 'Hi', '--output', 'latin1.txt/a.md'], 'output_unwritable', 'part of its path is a file'],
    [['ask', 'Hi', '--output', '-'], 'output_unwritable', 'streams'],
    [['ask', 'Hi', '--output', '--detach'], 'bad_usage', '--output <FILE> needs a value'],
    [['ask', 'Hi', '--key', ''], 'bad_usage', '--key <KEY> needs a value'],
    [['ask', 'Hi', '--provider', 'eliza'], 'unknown_provider', 'The providers are: chatgpt'],
    [['ask', 'Hi', '--detatch'], 'bad_usage', "Unknown option '--detatch'. Did you mean --detach?"],
    [['ask', 'two', 'words'], 'bad_usage', 'Put the prompt in quotes'],
    [['ask', '- a list'], 'bad_usage', 'after "--"'],
    [['ask', 'Hi', '--timeout', 'soon'], 'bad_usage', '--timeout: expected a time such as'],
    [['ask', 'Hi', '--deadline', '25d'], 'bad_usage', 'at most 24 days'],
    [['ask', 'Hi', '--deadline', '0'], 'bad_usage', 'more than zero'],
    [['ask', 'Hi', '--url', 'https://example.test/'], 'bad_usage', 'not a conversation'],
    [['aks', 'Hi'], 'bad_usage', 'Did you mean ask?'],
    [['rounds', '--state', 'done'], 'bad_usage', '--state: expected one of: queued, '],
    [['rounds', '--limit', 'many'], 'bad_usage', '--limit: expected a whole number'],
    [['login', 'eliza'], 'unknown_provider', 'eliza'],
    [['follow', 'r0', 'Hi'], 'unknown_round', 'r0'],
    [['result', 'r0', '--wait'], 'unknown_round', 'r0'],
    [['status', 'r0'], 'unknown_round', 'r0'],
    [['watch', 'r0'], 'unknown_round', 'r0'],
    [['verify', 'r0'], 'unknown_round', 'r0'],
  ])('%j', async ([args, code, message, stdin], { fileWorld: world }) => {
    writeFileSync(join(world.folder, 'latin1.txt'), latin1);
    const before = await world.call('rounds');

    const refused = await world.surf([...args, '--json'], { stdin });

    expect(refused.json).toEqual({
      error: { code, message: expect.stringContaining(message), hint: expect.any(String), details: expect.any(Object) },
    });
    expect([refused.code, refused.stderr]).toEqual([code === 'unknown_round' ? 1 : 2, '']);
    expect(await world.call('rounds')).toEqual(before);
  });

  test('without --json, on stderr alone', async ({ world }) => {
    const { stdout, stderr } = await world.surf(['ask', ' ']);

    expect([stdout, stderr]).toEqual(['', expect.stringMatching(/^\[empty_prompt] .+\n.+surf ask.+\n$/)]);
  });

  test('an output in a folder that may not be written', async ({ world }) => {
    mkdirSync(join(world.folder, 'locked'), { mode: 0o500 });
    const command = unprivileged([...SURF, 'ask', 'Hi', '--output', join(world.folder, 'locked/a.md')]);

    const { stderr, code } = await start(command, world).done;

    expect([code, stderr]).toEqual([2, expect.stringMatching(/^\[output_unwritable] .+permission is denied/)]);
  });
});

describe('an answer', () => {
  const HOSTILE = 'a\x1B]0;title\x07b\x9B2Jc';

  test('is alone on stdout, byte for byte, and in --output when the command returns', async ({ world, prompt }) => {
    world.site.script(prompt, { answer: HOSTILE });

    const { stdout, stderr, code } = await world.surf(['ask', prompt, '--output', 'new/answer.md']);

    expect([code, stdout, stderr]).toEqual([0, `${HOSTILE}\n`, expect.stringMatching(/^Round r\w+\n$/)]);
    expect(readFileSync(join(world.folder, 'new/answer.md'), 'utf8')).toBe(stdout);
  });

  test('shows its progress on a terminal, which its escape codes cannot drive', async ({ world, prompt }) => {
    const rest = gate();
    world.site.script(prompt, { steps: [say(HOSTILE), rest.pause, MARKED] });
    const { output, done } = start(onTerminal([...SURF, 'ask', prompt]), world);

    await expect.poll(() => output.stdout).toMatch(/awaiting · \d+:\d\d · [1-9]\d* characters/);
    rest.open();
    const { stdout: screen, code } = await done;

    expect(screen.split('\r\x1B[K').at(-1)).toBe('a\uFFFD]0;title\uFFFDb\uFFFD2Jc\r\n');
    expect(code).toBe(0);
  });

  test('arrives whole as JSON through a pipe that is slow to be read', async ({ world, prompt }) => {
    const answer = `\`\`\`\n${'0123456789é\n'.repeat(20_000)}\`\`\``;
    world.site.script(prompt, { answer });
    // The shell's `read` takes one byte at a time.
    const pipeline = '"$@" | { IFS= read -r line; printf %s "$line"; }';

    const { stdout } = await start(['sh', '-c', pipeline, 'sh', ...SURF, 'ask', prompt, '--json'], world).done;

    expect(roundView.parse(JSON.parse(stdout)).response === answer).toBe(true);
  });

  test('outlives Ctrl-C and --timeout, each of which says how to collect it', async ({ world, prompt }) => {
    const rest = gate();
    world.site.script(prompt, { steps: [rest.pause, say('Late.'), MARKED] });
    const asking = world.start(['ask', prompt]);
    const [, id] = await asking.printed('stderr', /Round (\w+)\n/);

    asking.child.kill('SIGINT');

    expect(await asking.done).toMatchObject({ code: 130, stdout: '' });
    expect(asking.output.stderr).toContain(`\nRecover with: surf result ${id}\n`);
    const impatient = await world.surf(['result', id!, '--wait', '--timeout', '0.1']);
    expect([impatient.code, impatient.stderr]).toEqual([3, expect.stringContaining(`surf result ${id} --wait`)]);
    rest.open();
    expect(await world.surf(['result', id!, '--wait'])).toMatchObject({ code: 0, stdout: 'Late.\n' });
  });
});

describe('looking on', () => {
  test('watch, status, show and logs tell the story of a detached round', async ({ world, prompt }) => {
    const id = (await world.surf(['ask', prompt, '--detach'])).stdout.trimEnd();
    const text = async (...args: string[]) => (await world.surf(args)).stdout;

    const watched = jsonLines(await text('watch', id, '--json'));

    expect(watched).toEqual(await world.timeline(id));
    expect(watched.at(-1).step).toBe('captured');
    expect(await text('watch', id)).toMatch(/answer\.captured → captured\n$/);
    expect(await text('status', id)).toMatch(/^state +captured\n[^]*^proof +sentinel, captured from the stream$/m);
    expect(await text('show', id)).toMatch(new RegExp(`WEBGPT_DONE[^]+→ sending[^]+\n\n${prompt}\n$`));
    const logged = jsonLines(await text('logs', '--round', id, '--json'));
    expect(new Set(logged.map(({ round }) => round))).toEqual(new Set([id]));
    expect(await text('logs', '--lines', '2')).toMatch(/^(\d{4}-\S+Z \w+ \w+ .+\n){2}$/);
  });

  test('rounds lists newest first, and filters combine', async ({ world, prompt, onTestFinished }) => {
    await world.surf(['account', 'pause']);
    onTestFinished(() => world.call('account', { action: 'resume' }));
    const older = await world.ask(`${prompt} a`, { label: 'listed' });
    const newer = await world.ask(`${prompt} b`, { label: 'listed' });
    await world.surf(['cancel', older]);
    const listed = async (...filter: string[]) =>
      (await world.surf(['rounds', '--label', 'listed', ...filter, '--json'])).json.rounds.map(({ id }: any) => id);

    expect(await listed('--since', '1h', '--provider', 'chatgpt')).toEqual([newer, older]);
    expect(await listed('--state', 'cancelled')).toEqual([older]);
    expect(await listed('--since', '2999-01-01')).toEqual([]);
    expect(await listed('--code', 'rate_limited')).toEqual([]);
    expect((await world.surf(['rounds', '--label', 'listed', '--limit', '1'])).stdout).toMatch(
      new RegExp(`^ID .+\n${newer} +queued .+listed +paused +${prompt.slice(0, 5)}.+\nThere are more`),
    );
    await world.call('cancel', { id: newer });
  });

  test('--json has the shape that each command declares', async ({ world, prompt }) => {
    const id = await world.ask(prompt);
    const calls: [CommandName, ...string[]][] = [
      ['follow', id, 'And then?'],
      ['result', id],
      ['show', id],
      ['cancel', '--state', 'queued', '--dry-run'],
      ['account'],
      ['reap'],
      ['doctor'],
    ];

    for (const [name, ...args] of calls) {
      const { json, code } = await world.surf([name, ...args, '--json']);

      // The wait that ends a dispatch gives the round as `result` does.
      const { output } = commands[name === 'follow' ? 'result' : name];
      expect([name, code, output.safeParse(json).error]).toEqual([name, 0, undefined]);
    }
  });

  test('status names the processes, up leaves them be, and doctor finds all in order', async ({ world }) => {
    const status = engineView.parse((await world.surf(['status', '--json'])).json);
    const process = (role: 'supervisor' | 'daemon' | 'worker' | 'redis') => ({ pid: world.processOf(role)!.pid });

    expect(status).toMatchObject({
      healthy: true,
      supervisor: process('supervisor'),
      daemon: process('daemon'),
      workers: [process('worker')],
      redis: process('redis'),
    });
    expect((await world.surf(['up'])).stdout).toMatch(new RegExp(`^daemon +${status.daemon.pid}$`, 'm'));
    expect((await world.surf(['doctor'])).stdout).toMatch(/^ok +home.+\nok +redis.+\nok +engine.+\nok +browser.+\n$/);
  });
});

describe('a caller', () => {
  test('with another browser is refused; with another tuning, warned', async ({ world }) => {
    const refused = await world.surf(['rounds', '--json'], {
      env: { SURF_CDP_URL: `${world.env.SURF_CDP_URL}/other` },
    });
    const warned = await world.surf(['rounds'], { env: { SURF_ACCOUNT_CONCURRENCY: '9' } });

    expect([refused.code, refused.json.error.code]).toEqual([1, 'settings_conflict']);
    expect([warned.code, warned.stderr]).toEqual([0, expect.stringMatching(/^Warning: SURF_ACCOUNT_CONCURRENCY is 9/)]);
  });

  test('is the only user who can reach the socket or enter the home', ({ world: { paths } }) => {
    expect([paths.socket, paths.home].map((path) => statSync(path).mode & 0o777)).toEqual([0o600, 0o700]);
  });

  test('that is denied the socket is told which path to allow', async ({ world, onTestFinished }) => {
    const { socket } = world.paths;
    chmodSync(socket, 0);
    onTestFinished(() => chmodSync(socket, 0o600));

    const { stderr, code } = await start(unprivileged([...SURF, 'status']), world).done;
    chmodSync(socket, 0o600);

    expect([code, stderr]).toEqual([1, expect.stringContaining(`[sandboxed] Access to ${socket} is denied.`)]);
  });
});

test('a backup makes its folder, writes through a link, and replaces nothing but a file', async ({ world }) => {
  const [file, link, pipe] = ['new/rounds.jsonl', 'latest', 'pipe'].map((name) => join(world.folder, name));
  await world.call('backup', { file });
  writeFileSync(file!, '');
  symlinkSync(file!, link!);
  execFileSync('mkfifo', [pipe!]);

  await world.call('backup', { file: link });

  expect(readFileSync(file!, 'utf8')).toContain('surf_backup');
  await expect(world.call('backup', { file: pipe })).rejects.toThrow('not a regular file');
});

test('verify passes a round with the engine down, and fails it on any tampering', async ({ world, prompt }) => {
  const { id } = (await world.surf(['ask', prompt, '--output', 'verified.md', '--json'])).json;
  await world.surf(['result', id, '--output-dir', 'kept']);
  const { json: down } = await world.surf(['down', '--json']);
  expect(down.stopped.toSorted()).toEqual(['daemon', 'redis', 'supervisor', 'worker']);

  async function verdictOn(target: string) {
    const { json, code } = await world.surf(['verify', target, '--json']);
    return [code, ...(json.checks?.flatMap(({ ok, name }: any) => (ok ? [] : name)) ?? [json.error.code])];
  }
  function tampered(file: string, change: (text: string) => string) {
    const copy = join(world.folder, 'copy');
    rmSync(copy, { recursive: true, force: true });
    cpSync(join(world.folder, 'kept'), copy, { recursive: true });
    writeFileSync(join(copy, file), change(readFileSync(join(copy, file), 'utf8')));
    return verdictOn('copy');
  }
  const forged = (change: (receipt: Receipt) => unknown) =>
    tampered('receipt.json', (text) => {
      const receipt = JSON.parse(text);
      change(receipt);
      return JSON.stringify(receipt);
    });

  expect([await verdictOn(id), await verdictOn('kept')]).toEqual([[0], [0]]);
  expect(await tampered('answer.md', (text) => `!${text}`)).toEqual([1, 'answer.md']);
  expect(await tampered('prompt.md', (text) => `!${text}`)).toEqual([1, 'prompt.md']);
  expect(await tampered('receipt.json', (text) => text.slice(0, 99))).toEqual([1, 'verification_failed']);
  expect(await forged(({ timeline }) => timeline.splice(1, 1))).toEqual([1, 'timeline']);
  expect(await forged(({ round }) => (round.state = 'failed'))).toEqual([1, 'timeline']);
  expect(await forged(({ files }) => delete files['answer.md'])).toEqual([1, 'proof']);
  expect(await verdictOn(`lost/${id}`)).toEqual([1, 'verification_failed']);
  appendFileSync(join(world.folder, 'verified.md'), '!');
  expect(await verdictOn(id)).toEqual([1, 'output']);
  expect(world.processOf('daemon')).toBeUndefined();
  expect((await world.surf(['up', '--json'])).json.rounds.captured).toBeGreaterThan(0);

  const { hint } = (await world.surf(['verify', id, '--json'])).json.error;
  await start(['sh', '-c', hint.replace(/.*: surf/, '"$@"'), 'sh', ...SURF], world).done;
  expect(await verdictOn(id)).toEqual([0]);
});
