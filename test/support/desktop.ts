import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { findProgram } from '../../src/home/programs.ts';
import { cleanEnv } from './cli.ts';

export const canShowWindows = !!process.env.CI || ['Xvfb', 'openbox', 'xdotool'].every((name) => findProgram(name));

/** Starts a screen that ends with the test, and returns its DISPLAY. */
export async function startScreen(): Promise<string> {
  const screen = spawn('Xvfb', ['-displayfd', '3', '-screen', '0', '1280x900x24', '-nolisten', 'tcp', '-noreset'], {
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  onTestFinished(() => void screen.kill());
  return `:${String(await once(screen.stdio[3] as Readable, 'data')).trim()}`;
}

/** A screen of its own with a window manager, and `xdotool` on it. */
export async function startDesktop() {
  const display = await startScreen();
  const env = { ...cleanEnv, DISPLAY: display };
  const manager = spawn('openbox', { env, stdio: 'ignore' });
  onTestFinished(() => void manager.kill());
  const xdotool = async (...args: string[]) => (await promisify(execFile)('xdotool', args, { env })).stdout.trim();
  await expect.poll(() => xdotool('get_num_desktops')).toMatch(/\d/);
  return { display, xdotool };
}
