import { spawnSync } from 'node:child_process';
import { homedir } from 'node:os';

const TIMEOUT_MS = 10_000;
let registry: string | undefined;

/** The registry that the user's npm installs from, which may be a mirror. Undefined without npm. */
export function npmRegistry(): string | undefined {
  // It is asked in the user's home, so that a project's .npmrc cannot choose the host.
  registry ??= spawnSync('npm', ['config', 'get', 'registry'], {
    cwd: homedir(),
    encoding: 'utf8',
    timeout: TIMEOUT_MS,
  })
    .stdout?.trim()
    .replace(/\/$/, '');
  return registry || undefined;
}
