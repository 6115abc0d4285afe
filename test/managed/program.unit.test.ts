import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { programFor, rememberProgram } from '../../src/home/profile-program.ts';
import { scratchFolder } from '../engine/support.ts';

// A Mac has browsers of its own in /Applications.
test.skipIf(process.platform === 'darwin')('a profile keeps to the program that made it, while that exists', () => {
  const folder = scratchFolder();
  const profileDir = join(folder, 'profile');
  mkdirSync(profileDir);
  vi.stubEnv('HOME', folder).stubEnv('PATH', folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const install = (name: string) => (writeFileSync(join(folder, name), '', { mode: 0o755 }), join(folder, name));
  const start = (configured: string | null = null) => {
    const program = programFor(profileDir, configured);
    rememberProgram({ program, profileDir });
    return program;
  };

  const brave = install('brave');
  expect(start()).toBe(brave);
  const chromium = install('chromium');
  expect([start(), start(chromium), start()]).toEqual([brave, chromium, brave]);

  rmSync(brave);
  expect(start()).toBe(chromium);
  install('google-chrome');
  install('brave');
  expect(start()).toBe(chromium);
});
