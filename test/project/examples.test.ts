import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { transformSync } from 'esbuild';
import { expect, vi } from 'vitest';
import { parse } from 'yaml';
import { takeGlobalFlags } from '../../src/cli/global-flags.ts';
import { parseArguments } from '../../src/cli/parse-arguments.ts';
import { takeRemoteFlags } from '../../src/cli/remote-flags.ts';
import { parseInput } from '../../src/contract/parse-input.ts';
import { allCommands } from '../../src/contract/index.ts';
import { zipOf } from '../artifacts/support.ts';
import { startWeb } from '../browser/web.ts';
import { cleanEnv, DIST } from '../support/cli.ts';
import { isFullRun, testWith } from '../support/fixtures.ts';
import { shortTimes, type World } from '../support/world.ts';
import {
  answers,
  CHANGED_STORE,
  EXAMPLE_PAGE,
  examples,
  files,
  givenFiles,
  onlyParsed,
  stubbed,
  type Example,
} from './examples.ts';

// The parser reads its catalogue from the build.
vi.mock(import('../../src/home/paths.ts'), async (original) => ({
  ...(await original()),
  distPath: (file: string) => resolve('dist', file),
}));

const test = testWith({
  times: { ...shortTimes, SURF_PAGE_TIMEOUT_SECONDS: '40' },
  pristine: true,
  keepsDownloads: true,
});
const IN_CI = ['README.md'];

function save(folder: string, name: string, content: string | Buffer): void {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), content);
}

/** Each call of `surf` is noted, and run unless it matches `$ONLY_PARSED`. Some workflows end by asking a person. */
const PRELUDE = `set -eo pipefail
# An example must not reach the machine's own programs.
REAL=$PATH PATH=/dev/null
surf() {
  printf '%s\\0' "$@" $'\\1' >> "$HOME/calls"
  # A command that pipes into this one would fail if nothing read it.
  if [[ "$*" =~ $ONLY_PARSED ]]; then cat > /dev/null; return; fi
  PATH=$REAL "${process.execPath}" "${DIST}/cli.cjs" "$@" || [[ $? == 4 && $* =~ review-loop|approve ]]
}
tsx() { PATH=$REAL "${resolve('node_modules/.bin/tsx')}" "$@"; }
jq() { PATH=$REAL command jq "$@"; }
grep() { PATH=$REAL command grep "$@"; }
git() { if [[ $1 == diff ]]; then PATH=$REAL command git "$@"; fi; }
cat() { PATH=$REAL command cat "$@"; }
local_curl() { PATH=$REAL command curl --noproxy '*' --connect-to ::127.0.0.1: "$@"; }
# A stream has no end.
curl() { if [[ $1 == *N ]]; then local_curl --fail -m 2 "$@" || (($? == 28)); else local_curl "$@"; fi; }
${stubbed.map((program) => `${program}() { :; }`).join('\n')}
trap 'echo "Failed: $BASH_COMMAND" >&2' ERR
`;

/** One line of shell for each block, or several. A block that no entry of `files` knows is only parsed. */
function scriptOf(blocks: Example[], folder: string, fill: (text: string) => string): string {
  const lines = blocks.map(({ language, text }) => {
    if (language === 'sh') return fill(text.replaceAll(/ \[(--[\w-]+|[A-Z]+)\]/g, ''));
    if (language === 'ts' || language === 'js') transformSync(text, { loader: 'ts' });
    else if (language === 'json') JSON.parse(text);
    else if (language === 'yaml') parse(text);
    const known = files.find(({ holds }) => holds.test(text));
    if (known) save(folder, known.file, fill(text));
    return known?.check ?? '';
  });
  // A failure on the left of && would not stop the script.
  return lines.join('\n').replaceAll(' && ', '; ');
}

async function runPage(page: string, folder: string, env: object, fill: (text: string) => string, extra = '') {
  const script = PRELUDE + extra + scriptOf(examples[page]!, folder, fill);
  const running = promisify(execFile)('bash', ['-c', script], {
    cwd: folder,
    env: { ...cleanEnv, ...env, HOME: folder },
  });
  running.child.stdin!.end();
  await running.catch(({ stderr }) => expect.fail(stderr.slice(-600)));
  const calls = existsSync(join(folder, 'calls')) ? readFileSync(join(folder, 'calls'), 'utf8') : '';
  return calls.split('\0\x01\0').flatMap((call) => (call ? [call.split('\0')] : []));
}

test.for(Object.keys(examples))('the contract takes each command of %s', async (page, { onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), 'surf-examples-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const inert = ['tsx', 'curl', 'jq', 'git'].map((program) => `${program}() { echo x; }\n`).join('');
  const noted = `surf() { printf '%s\\0' "$@" $'\\1' >> "$HOME/calls"; echo true; }\nset +o pipefail\n`;

  const calls = await runPage(page, folder, {}, (text) => text, inert + noted);

  for (const call of calls) {
    const parsed = await parseArguments(takeRemoteFlags(takeGlobalFlags(call)[1], {})).catch(({ message }) =>
      expect.fail(`${call.join(' ')}: ${message}`),
    );
    const command = allCommands.find(({ name }) => name === parsed?.entry.name);
    if (command && onlyParsed.some((pattern) => pattern.test(call.join(' '))))
      expect(() => parseInput(command, parsed!.input), call.join(' ')).not.toThrow();
  }
});

/** What a reader would put in place of the docs' made-up ids and addresses. */
async function standIns(world: World, page: string, origin: string): Promise<(text: string) => string> {
  const text = examples[page]!.map((example) => example.text).join('\n');
  const pairs: [RegExp, string][] = [
    [/(https:\/\/)?(\w+\.)?example\.com(?![\w:])(?<!@example\.com)|localhost:3000/g, origin],
    [/--with-url/g, '--allow-private --with-url'],
    [/\/tmp\/surf\.sock/g, world.paths.socket],
    [/g-p-ID/g, `g-p-${'a'.repeat(32)}-notes`],
    [/st_\w+/g, '"$(surf perceive | grep -o "st_.*")"'],
    [/^export SURF_REDIS_URL.*/gm, ''],
  ];
  // A browser with no screen has no window in front.
  if (text.includes('--with-page'))
    pairs.push([/--with-page/g, `--with-page --page-tab ${(await world.call('tab.new', { url: origin })).id}`]);
  if (/\bID\b|\d{9}/.test(text)) {
    const link = world.site.products.file('solution.zip', { bytes: zipOf({ 'main.py': '' }) });
    for (const prompt of [`For ${page}.`, givenFiles['task.md']!.trim()]) world.site.script(prompt, { answer: link });
    const { id, conversation_url: url } = await world.ended(await world.ask(`For ${page}.`));
    pairs.push([/https:\/\/chatgpt\.com\/c\/(ID|…)/g, url!], [/\bID\b/g, id]);
    if (/\d{9}/.test(text)) pairs.push([/\b\d{9}\b/g, String((await world.call('tab.new', { url })).id)]);
  }
  return (block) => pairs.reduce((filled, [pattern, value]) => filled.replaceAll(pattern, () => value), block);
}

/** Makes a page's folder a repository, in which one change is staged and another is not. */
function startChange(folder: string): void {
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: folder,
      stdio: 'pipe',
    });
  save(folder, '.gitignore', 'calls\nnode_modules\n.*/\n');
  for (const args of [
    ['init', '-b', 'main'],
    ['add', '.'],
    ['commit', '-m', 'First'],
  ])
    git(...args);
  save(folder, 'notes.md', '# More notes\n');
  git('add', 'notes.md');
  save(folder, 'src/store.ts', CHANGED_STORE);
}

test.for(isFullRun ? Object.keys(examples) : IN_CI)(
  'the examples of %s run',
  async (page, { world, onTestFinished }) => {
    const web = await startWeb();
    onTestFinished(() => web.close());
    for (const path of ['/', '/about', '/login']) web.page(EXAMPLE_PAGE, path);
    web.route('/api/orders', (_, response) => response.setHeader('content-type', 'application/json').end('{}'));
    const folder = join(world.folder, basename(page));
    for (const [name, text] of Object.entries(givenFiles)) save(folder, name, text);
    save(folder, 'code.zip', zipOf({ 'main.py': '' }));
    mkdirSync(join(folder, 'node_modules'));
    symlinkSync(resolve('.'), join(folder, 'node_modules/surf-engine'));
    if (examples[page]!.some(({ text }) => /git diff|ask .*--diff/.test(text))) startChange(folder);
    for (const [opening, answer] of Object.entries(answers)) world.site.script(opening, { answer });
    const skipped = onlyParsed.map(({ source }) => source.replace('\\b', '( |$)')).join('|');
    const env = { ...world.env, ONLY_PARSED: skipped, SURF_SESSION: basename(page, '.md') };
    for (const args of [['go', web.origin], ['read']])
      expect(await world.surf(args, { env })).toMatchObject({ code: 0 });

    // Only the older front end has a project's sources.
    if (examples[page]!.some(({ text }) => text.includes('surf sources'))) world.site.set({ skin: 'classic' });

    await runPage(page, folder, env, await standIns(world, page, web.origin));

    if (page !== 'README.md') return;
    expect(world.sends('What could this break?')[0]!.text).toContain(`+${CHANGED_STORE}`);
    expect(readFileSync(join(folder, 'out.csv'), 'utf8')).toMatch(/^Lima,.*700000/ms);
    expect(readFileSync(join(folder, 'src/store.ts'), 'utf8')).toContain('=> 2');
  },
);
