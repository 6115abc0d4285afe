import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { startFailure } from '../../src/browser/links/start-failure.ts';

const folder = mkdtempSync(join(tmpdir(), 'surf-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

const [plain, snapLink, snapScript] = ['chrome', 'chromium', 'chromium-browser'].map((name) => join(folder, name));
writeFileSync(plain!, '#!/bin/sh\n');
writeFileSync(join(folder, 'snap'), '');
symlinkSync(join(folder, 'snap'), snapLink!);
writeFileSync(snapScript!, '#!/bin/sh\nexec /snap/bin/chromium "$@"\n');

const failureOf = (program: string | undefined, profile: string, output: string) =>
  startFailure({ program, profileDir: join(homedir(), profile) }, output).failure;
const DENIED = '[7:7:0102/1.2:ERROR:process_singleton_posix.cc(340)] Failed to create SingletonLock: Permission denied';

test('a snap is named as the cause only where it cannot use the folder', () => {
  for (const program of [snapLink, snapScript])
    for (const profile of ['.surf/browser', '../elsewhere/browser'])
      expect(failureOf(program, profile, DENIED)).toMatchObject({
        message: expect.stringMatching(/is a snap.*It said: "Failed to create SingletonLock: Permission denied"$/),
        hint: expect.stringContaining('SURF_HOME=~/snap/chromium/common/surf'),
      });
  expect(failureOf(snapLink, 'snap/chromium/common/surf/browser', DENIED).message).not.toContain('is a snap');
  expect(failureOf(plain, '.surf/browser', DENIED).message).not.toContain('is a snap');
});

test.for([
  ['chrome: error while loading shared libraries: libnss3.so', 'Install the library'],
  ['Missing X server or $DISPLAY', 'unset DISPLAY'],
  ['No usable sandbox!', 'system package'],
  ['', 'Close any Chrome'],
])('"%s" has its remedy', ([output, remedy]) => {
  expect(failureOf(plain, '.surf/browser', output!).hint).toContain(remedy);
});

test('only the last lines are shown, without colours or a stack trace', () => {
  const output = `${'early\n'.repeat(500)}${'x'.repeat(5000)}\n\u001B[31mThe cause\u001B[0m\n${'#1 0x5581 f()\n'.repeat(30)}`;
  const { message } = failureOf(plain, '.surf/browser', output);
  expect([message.endsWith(' | The cause"'), message.length < 600]).toEqual([true, true]);
});
