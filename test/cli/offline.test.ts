import { existsSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { MAX_PROMPT_BYTES } from '../../src/base/limits.ts';
import { manifest as compatCommands } from '../../src/compat/manifest.ts';
import { manifest as ours } from '../../src/contract/manifest.ts';
import { isFullRun } from '../support/fixtures.ts';
import { start, SURF, test, unprivileged } from './shell.ts';

const manifest = [...ours, ...compatCommands];

describe('help', () => {
  const sample = isFullRun ? manifest : manifest.filter((_, index) => index % 12 === 0);

  test.for(sample)('for $name has an example and offers --json', async ({ name }, { surf, home }) => {
    const { stdout, stderr, code } = await surf([...name.split(' '), '--help']);

    expect(stdout).toContain('Example:\n  surf ');
    expect(stdout).toContain(`Usage: surf ${name} `);
    expect(stdout).toContain('--json');
    expect([code, stderr, existsSync(home)]).toEqual([0, '', false]);
  });

  test('is what a bare surf prints: one screen, led by rounds', async ({ surf }) => {
    const { stdout, code } = await surf([]);
    const lines = stdout.trimEnd().split('\n');

    expect([code, lines[2], lines.length <= 24, lines.filter((line) => line.length > 80)]).toEqual([
      0,
      'Rounds',
      true,
      [],
    ]);
  });

  test('in full lists every command but the internal ones', async ({ surf }) => {
    const { stdout } = await surf(['--help-full']);

    for (const { name } of manifest) expect(stdout).toContain(`\n  ${name} `);
    expect(stdout).not.toContain('reach-browser');
  });

  test('gives no two commands the same word', () => {
    const words = manifest.flatMap(({ name, aliases = [] }) => [name, ...aliases]);

    expect(words.filter((word, index) => words.indexOf(word) !== index)).toEqual([]);
  });

  test.for([
    ['--find COOKIE', /^ {2}cookie\.list /],
    ['--find (', /^No command|^ {2}\w/],
    ['--help-topic devices', /emulate\.device "iPhone 14"[^]+\n {2}zoom /],
    ['perf', /^ {2}perf\.metrics /],
    ['emulate', /\n {2}emulate\.geo /],
    ['oracle', /^ {2}oracle ask /],
    ['ai', /\n {2}chatgpt /],
    ['dialog --tab any accept --help', /^Usage: surf dialog\.accept/],
    ['help cookie delete', /^Usage: surf cookie\.clear/],
  ] as const)('is also reached by: surf %s', async ([line, expected], { surf }) => {
    expect(await surf(line.split(' '))).toMatchObject({ code: 0, stdout: expect.stringMatching(expected) });
  });

  test.for([
    ['--help-topic constructor', 'takes one of: rounds'],
    ['--find', 'needs a term'],
    ['perf begin', 'one of: metrics, start, stop'],
    ['consol', 'Did you mean console?'],
    ['../build', 'Unknown command'],
  ] as const)('says what is wrong with: surf %s', async ([line, complaint], { surf }) => {
    expect(await surf(line.split(' '))).toMatchObject({ code: 2, stderr: expect.stringContaining(complaint) });
  });
});

describe('a dry run', () => {
  test('prints the message that would be sent, and touches nothing', async ({ surf, home, folder }) => {
    const { stdout, code } = await surf(['ask', '--dry-run', '--output', 'new/answer.md', '--', '- a list']);

    expect(stdout).toMatch(/^- a list\n\n.+<<<WEBGPT_DONE:\S+>>>\n$/);
    expect([code, existsSync(home), existsSync(join(folder, 'new'))]).toEqual([0, false, false]);
  });

  const PROMPT = '  Café 🙂\n\n\t日本語  \nend';
  const windows = `\uFEFF${PROMPT.replaceAll('\n', '\r\n')}\r\n`;

  test.for([
    ['UTF-8', Buffer.from(`${PROMPT}\n`)],
    ['UTF-8 with a BOM and CRLF', Buffer.from(windows)],
    ['UTF-16LE', Buffer.from(windows, 'utf16le')],
    ['UTF-16BE', Buffer.from(windows, 'utf16le').swap16()],
  ] as const)('gives the same prompt for %s, from a file and from stdin', async ([, bytes], { surf, folder }) => {
    writeFileSync(join(folder, 'prompt.txt'), bytes);

    const runs = [['--input', 'prompt.txt'], ['--input', '-'], ['-'], []].map((source) =>
      surf(['ask', ...source, '--dry-run', '--json'], { stdin: source[1] === 'prompt.txt' ? '' : bytes }),
    );

    expect((await Promise.all(runs)).map(({ json }) => json.prompt)).toEqual([PROMPT, PROMPT, PROMPT, PROMPT]);
  });

  test('takes a prompt of exactly the limit', async ({ surf }) => {
    const { json } = await surf(['ask', '--dry-run', '--json'], { stdin: 'x'.repeat(MAX_PROMPT_BYTES) });

    expect(json.prompt_chars).toBe(MAX_PROMPT_BYTES);
  });

  test('says that it waits on a silent stdin', async ({ home }) => {
    const { child, output, done } = start([...SURF, 'ask', '--dry-run'], { env: { SURF_HOME: home } });

    await expect.poll(() => output.stderr).toContain('Waiting for the prompt on stdin');
    child.stdin.end('Late');

    expect((await done).stdout).toMatch(/^Late\n/);
  });
});

describe('settings', () => {
  const configure = (home: string, text: string | Buffer) => {
    mkdirSync(home);
    writeFileSync(join(home, 'config.json'), text);
  };
  const byName = ({ json }: { json: any }) =>
    Object.fromEntries(json.settings.map(({ name, value, source }: any) => [name, [value, source]]));

  test('the environment beats config.json, which beats the default', async ({ surf, home }) => {
    const saved = { SURF_ACCOUNT_CONCURRENCY: 5, SURF_ACCOUNT_SPACING_SECONDS: 0, SURF_RATE_LIMIT_WAIT_SECONDS: 9 };
    configure(home, Buffer.from(`\uFEFF${JSON.stringify(saved)}\r\n`, 'utf16le'));
    const env = { SURF_ACCOUNT_CONCURRENCY: '7', SURF_WEBGPT_RATE_LIMIT_WAIT_SECONDS: '8' };

    expect(byName(await surf(['config', '--json'], { env }))).toMatchObject({
      SURF_ACCOUNT_CONCURRENCY: ['7', 'environment'],
      SURF_RATE_LIMIT_WAIT_SECONDS: ['8', 'environment'],
      SURF_ACCOUNT_SPACING_SECONDS: ['0', 'config.json'],
      SURF_SENTINEL_GRACE_SECONDS: ['120', 'default'],
    });
  });

  test('config.json may have comments and trailing commas', async ({ surf, home }) => {
    configure(home, '// Mine\n{ /* The port */ "SURF_CDP_URL": "http://127.0.0.1:9333", }');

    expect(byName(await surf(['config', '--json'])).SURF_CDP_URL).toEqual(['http://127.0.0.1:9333', 'config.json']);
  });

  test('a path means the same from any folder', async ({ surf, home, folder }) => {
    configure(home, '{"SURF_SOCKET": "here.sock"}');
    const env = { HOME: folder, SURF_HOME: '~/home', SURF_CHROME: './chrome' };

    expect(byName(await surf(['config', '--json'], { env }))).toMatchObject({
      SURF_HOME: [home, 'environment'],
      SURF_SOCKET: [join(home, 'here.sock'), 'config.json'],
      SURF_CHROME: [join(realpathSync(folder), 'chrome'), 'environment'],
    });
  });

  test("Redis's password is never shown", async ({ surf }) => {
    const { stdout } = await surf(['config'], { env: { SURF_REDIS_URL: 'redis://me:hunter2@redis.test' } });

    expect(stdout).toMatch(/SURF_REDIS_URL +redis:\/\/me:\*{3}@redis\.test +environment/);
  });

  test.for([
    ['{"SURF_MIN_FREE_MB": 1,\n"SURF_MIN_FREE_MB": 2}', 'line 2, column 1: "SURF_MIN_FREE_MB" is here twice'],
    ['{"SURF_WEBHOOK_SECRET": hunter2}', 'config.json: line 1, column 25: This is not JSON'],
    ['```json\n{}\n```', 'Markdown code fence'],
    ['[]', 'expected one JSON object'],
    ['{"cdpUrl": "x"}', '"cdpUrl" is not a setting'],
    ['{"SURF_CHROME": {}}', 'SURF_CHROME must be a single value'],
    ['{"SURF_ACCOUNT_CONCURRENCY": 0}', 'SURF_ACCOUNT_CONCURRENCY must be a whole number from 1'],
    ['{"SURF_ALLOW_UNSAFE_REDIS": "constructor"}', 'must be 1 or 0'],
    ['{"SURF_REDIS_URL": "redis://:hunter2@redis.test:port"}', 'must be a redis://'],
  ])('the flaw in %s is named', async ([text, flaw], { surf, home }) => {
    configure(home, text!);

    const { stderr, code } = await surf(['config']);

    expect(stderr).toMatch(/^\[bad_setting] .+\n.+surf config\n$/);
    expect(stderr).toContain(flaw);
    expect(stderr).not.toContain('ter2');
    expect(code).toBe(2);
  });

  test('a home that is a file is a bad setting', async ({ surf, home }) => {
    writeFileSync(home, '');

    expect((await surf(['up', '--json'])).json.error).toMatchObject({ code: 'bad_setting' });
  });
});

test('without Redis, ask and doctor name the install command', async ({ surf, home }) => {
  const [asked, examined] = await Promise.all([surf(['ask', 'Hello']), surf(['doctor'])]);

  expect(asked.stderr).toMatch(/^\[redis_missing] .+\n.*apt-get install redis-server.*brew install redis/);
  expect(examined.stdout).toMatch(/FAIL +redis .+\n.*apt-get install redis-server/);
  expect([asked.code, examined.code, existsSync(home)]).toEqual([1, 1, false]);
});

test('a home that cannot be written is named as the path to allow', async ({ home }) => {
  mkdirSync(home, { mode: 0o500 });

  const { stdout, code } = await start(unprivileged([...SURF, 'up', '--json']), { env: { SURF_HOME: home } }).done;

  expect([code, JSON.parse(stdout).error]).toMatchObject([1, { code: 'sandboxed', details: { path: home } }]);
});

test('down and logs start no engine', async ({ surf, home }) => {
  expect(await surf(['down'])).toMatchObject({ code: 0, stdout: 'The engine was not running.\n' });
  expect(await surf(['logs'])).toMatchObject({ code: 0, stdout: '' });
  expect(existsSync(home)).toBe(false);
});

test.skipIf(!existsSync('/dev/full'))('a full disk under stdout is a failure, and says so', async ({ home }) => {
  const command = ['sh', '-c', '"$@" config >/dev/full', 'sh', ...SURF];

  const { stderr, code } = await start(command, { env: { SURF_HOME: home } }).done;

  expect([code, stderr]).toEqual([1, expect.stringContaining('[output_unwritable] stdout')]);
});
