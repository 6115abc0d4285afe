import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';

export const DIST = resolve(import.meta.dirname, '../../dist');

export interface RunOptions {
  env?: Record<string, string | undefined>;
  stdin?: string | Buffer;
  cwd?: string;
  dist?: string;
  node?: string;
  /** A command to run Node under, such as `ip netns exec NAME`. */
  under?: string[];
}

/** These would point a test at a real home, browser, model or display. Extra certificates can treble the time of Node's start. */
const UNWANTED =
  /^(SURF_(?!CHROME)|TYPESAFE_|CLOUDFLARE_|NODE_OPTIONS|NODE_EXTRA_CA_CERTS|CURSOR_BROWSER_|DBUS_SESSION_BUS_ADDRESS|DISPLAY|WAYLAND_DISPLAY)/;

export const cleanEnv = Object.fromEntries(Object.entries(process.env).filter(([name]) => !UNWANTED.test(name)));

/** Starts the real `surf`. */
export function startSurf(
  args: string[],
  { env, stdin, cwd, dist = DIST, node = process.execPath, under = [] }: RunOptions = {},
) {
  const [program, ...rest] = [...under, node, join(dist, 'cli.cjs'), ...args];
  const child = spawn(program!, rest, { env: { ...cleanEnv, ...env }, cwd });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  child.stdin.on('error', () => {}).end(stdin);
  const done = once(child, 'close').then(([code]) => {
    const ended = { code: code as number | null, ...output, json: undefined as any };
    // Not enumerable: a failed match prints every field, and would show a parse error in place of what went wrong.
    return Object.defineProperty(ended, 'json', { get: () => JSON.parse(output.stdout), enumerable: false });
  });

  /** Resolves with the match once the stream has shown it. */
  async function printed(name: 'stdout' | 'stderr', pattern: RegExp) {
    while (!pattern.test(output[name])) {
      const ended = await Promise.race([once(child[name], 'data').then(() => false), done.then(() => true)]);
      if (ended && !pattern.test(output[name]))
        throw new Error(`surf ended without printing ${pattern}: ${output.stderr}`);
    }
    return pattern.exec(output[name])!;
  }
  return { child, output, done, printed };
}
