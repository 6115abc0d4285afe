import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';

export interface Packages {
  registry: 'npm' | 'conda-forge';
  specs: string[];
}

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'surf-test-apps');

const run = promisify(execFile);

const installers: Record<Packages['registry'], (folder: string, specs: string[]) => Promise<unknown>> = {
  npm: (folder, specs) => run('npm', ['install', '--prefix', folder, '--ignore-scripts', '--no-audit', ...specs]),
  'conda-forge': (folder, specs) =>
    run('micromamba', ['create', '-y', '-q', '-p', folder, '--override-channels', '-c', 'conda-forge', ...specs]),
};

/** Why these packages cannot be installed on this machine, if they cannot. */
export function whyNotInstallable({ registry }: Packages): string | undefined {
  if (registry === 'conda-forge' && !which.sync('micromamba', { nothrow: true }))
    return 'This app comes from conda-forge, and micromamba is not on the PATH.';
}

/**
 * The folder that has these packages, outside the checkout. They are installed on first use. The folder is a link that
 * is made last, so an install that was interrupted, or that another run is still making, is never used.
 */
export async function install(name: string, { registry, specs }: Packages): Promise<string> {
  const link = join(CACHE, `${name}-${createHash('sha256').update(specs.join(' ')).digest('hex').slice(0, 8)}`);
  if (existsSync(link)) return link;
  mkdirSync(CACHE, { recursive: true });
  const attempt = mkdtempSync(`${link}.`);
  try {
    await installers[registry](join(attempt, 'packages'), specs);
  } catch (error) {
    rmSync(attempt, { recursive: true, force: true });
    throw error;
  }
  symlinkSync(join(attempt, 'packages'), join(attempt, 'link'));
  renameSync(join(attempt, 'link'), link);
  return link;
}
