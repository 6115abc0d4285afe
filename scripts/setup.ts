import { spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline/promises';
import { findBrowser, findProgram, findRedis } from '../src/home/programs.ts';

/** Installs Redis and Chromium if they are missing. Everything goes to stderr: stdout may be an answer. */

const isRoot = process.getuid?.() === 0;

function isMissing(find: () => string): boolean {
  try {
    return !find();
  } catch {
    return true;
  }
}

function installCommands(redis: boolean, browser: boolean): string[][] | undefined {
  if (findProgram('apt-get')) {
    const apt = [...(isRoot ? [] : ['sudo']), 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
    const packages = [...(redis ? ['redis-server'] : []), ...(browser ? ['chromium'] : [])];
    return [
      [...apt, 'update'],
      [...apt, 'install', '-y', ...packages],
    ];
  }
  if (!findProgram('brew')) return undefined;
  return [
    ...(redis ? [['brew', 'install', 'redis']] : []),
    ...(browser ? [['brew', 'install', '--cask', 'google-chrome']] : []),
  ];
}

async function isAllowed(): Promise<boolean> {
  if (isRoot || process.env.CI) return true;
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D reject the question.
  const answer = await terminal.question('Run that now? [y/N] ').catch(() => 'no');
  terminal.close();
  return /^y/i.test(answer);
}

function stop(message: string): never {
  console.error(message);
  process.exit(1);
}

const chosenBrowser = process.env.SURF_CHROME || null;
const lacksBrowser = (): boolean => isMissing(() => findBrowser(chosenBrowser));
const [redis, browser] = [isMissing(findRedis), lacksBrowser()];
if (browser && chosenBrowser) stop(`SURF_CHROME names ${chosenBrowser}, which is not a program. Correct or unset it.`);
if (redis || browser) {
  const missing = [redis && 'Redis', browser && 'Chrome or Chromium'].filter(Boolean).join(' and ');
  const commands =
    installCommands(redis, browser) ??
    stop(`surf needs ${missing}, and neither apt nor Homebrew is here. Install that, then run this again.`);
  console.error(
    `surf needs ${missing}. To install:\n${commands.map((command) => `  ${command.join(' ')}`).join('\n')}`,
  );
  if (!(await isAllowed())) stop('Nothing was installed. Run that yourself, then run this again.');
  for (const [program, ...args] of commands) {
    if (spawnSync(program!, args, { stdio: ['inherit', 2, 2] }).status !== 0)
      stop(`That failed. Install ${missing} yourself, then run this again.`);
  }
  if (isMissing(findRedis) || lacksBrowser())
    stop(`The installer finished, but surf still cannot find ${missing}. Check PATH, then run this again.`);
}
