import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../src/home/programs.ts';
import { DIST } from './cli.ts';

const PEERS = join(DIST, '../node_modules/.cache/surf-peers');

/** Installs another project's unmodified package, once, in a folder of its own. Returns its program's path. */
export function installPeer(spec: string, program: string): string {
  const prefix = join(PEERS, program);
  const path = join(prefix, 'node_modules/.bin', program);
  mkdirSync(prefix, { recursive: true });
  if (!existsSync(path))
    execFileSync('npm', ['install', '--prefix', prefix, '--ignore-scripts', '--loglevel=error', spec]);
  return path;
}

export const NEEDS_NODE_24 =
  'This peer needs Node 24: run under it, or put micromamba on PATH to have it fetched from conda-forge';

const ownMajor = Number.parseInt(process.versions.node);

/** A Node of at least this major version. */
export const findNode = (major: number): string | undefined =>
  ownMajor >= major ? process.execPath : fetchNode(major);

/** A Node of this very major version. */
export function fetchNode(major: number): string | undefined {
  return ownMajor === major ? process.execPath : fetchProgram(`nodejs=${major}`, 'node', `node-${major}`);
}

/** Installs a package from conda-forge, once, in the folder `name`. Undefined without micromamba. */
export function fetchProgram(spec: string, program: string, name: string): string | undefined {
  const prefix = join(PEERS, name);
  const path = join(prefix, 'bin', program);
  if (!existsSync(path) && findProgram('micromamba'))
    execFileSync('micromamba', ['create', '-yq', '-p', prefix, '-c', 'conda-forge', spec]);
  return existsSync(path) ? path : undefined;
}
