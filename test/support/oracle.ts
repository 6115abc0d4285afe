import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { findProgram } from '../../src/home/programs.ts';
import { cleanEnv } from './cli.ts';
import { findNode, installPeer } from './peers.ts';
import type { World } from './world.ts';

const ORACLE = '@steipete/oracle@0.21.2';
/** It would wait an hour for an answer that it does not recognise. */
const PATIENCE_MS = 120_000;

/** Installs the unmodified oracle, once. Undefined where there is no Node for it. */
export function installOracle() {
  const node = findNode(24);
  if (!node) return undefined;
  const cli = installPeer(ORACLE, 'oracle');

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
