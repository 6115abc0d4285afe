import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '../../src/home/programs.ts';
import { cleanEnv, DIST } from './cli.ts';
import type { World } from './world.ts';

const ORACLE = '@steipete/oracle@0.21.2';
/** It would wait an hour for an answer that it does not recognise. */
const PATIENCE_MS = 120_000;
const peers = join(DIST, '../node_modules/.cache/surf-peers');
const cli = join(peers, 'node_modules/.bin/oracle');

export const NEEDS_NODE_24 =
  'oracle needs Node 24: run under it, or put micromamba on PATH to have it fetched from conda-forge';

function findNode24(): string | undefined {
  if (Number.parseInt(process.versions.node) >= 24) return process.execPath;
  const node = join(peers, 'node/bin/node');
  if (!existsSync(node) && findProgram('micromamba'))
    execFileSync('micromamba', ['create', '-yq', '-p', join(peers, 'node'), '-c', 'conda-forge', 'nodejs=24']);
  return existsSync(node) ? node : undefined;
}

/** Installs the unmodified oracle, once. Undefined where there is no Node for it. */
export function installOracle() {
  mkdirSync(peers, { recursive: true });
  const node = findNode24();
  if (!node) return undefined;
  if (!existsSync(cli))
    execFileSync('npm', ['install', '--prefix', peers, '--ignore-scripts', '--loglevel=error', ORACLE]);

  return async (world: World, prompt: string) => {
    const args = [
      '--engine',
      'browser',
      '--remote-chrome',
      new URL(world.env.SURF_CDP_URL!).host,
      '--no-notify',
      '--model',
      'gpt-5.5',
      '--browser-model-strategy',
      'current',
      '--browser-archive',
      'never',
      '-p',
      prompt,
    ];
    // If it cannot attach it starts a Chrome of its own, which would not be confined to the simulator.
    const env = {
      ...cleanEnv,
      HOME: world.folder,
      CHROME_PATH: findProgram('false'),
      PATH: `${dirname(node)}:${process.env.PATH}`,
    };
    const child = spawn(node, [cli, ...args], {
      env,
      cwd: world.folder,
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: PATIENCE_MS,
      killSignal: 'SIGKILL',
    });
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
    const [code] = await once(child, 'exit');
    return { code, output };
  };
}
