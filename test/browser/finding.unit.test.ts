import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { browserNames } from '../../src/contract/setup/browser-names.ts';
import { dataFolderOf } from '../../src/home/browsers.ts';
import { findBrowser } from '../../src/home/programs.ts';

let home: string;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), 'surf-test-'));
  vi.stubEnv('HOME', home).stubEnv('PATH', join(home, 'bin'));
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

function install(path: string) {
  const file = join(home, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, '', { mode: 0o755 });
  return file;
}
const installApp = (name: string) => install(`Applications/${name}.app/Contents/MacOS/${name}`);

// A Mac has browsers of its own in /Applications.
test.skipIf(process.platform === 'darwin')('each better browser that is installed becomes the one found', () => {
  // Arc refuses to run a second time, with a profile of ours.
  installApp('Arc');
  expect(() => findBrowser(null)).toThrow('No Chrome');

  for (const name of ['Vivaldi', 'Microsoft Edge', 'Google Chrome Canary', 'Google Chrome Beta'])
    expect(installApp(name)).toBe(findBrowser(null));
  expect(install('bin/google-chrome-beta')).toBe(findBrowser(null));
  expect(installApp('Google Chrome')).toBe(findBrowser(null));
});

test('SURF_CHROME may name a macOS application', () => {
  expect(installApp('Brave Browser')).toBe(findBrowser(join(home, 'Applications/Brave Browser.app/')));
});

test("the browsers' folders on macOS", () => {
  expect(browserNames.map((name) => dataFolderOf(name, 'darwin'))).toEqual(
    [
      'Google/Chrome',
      'Chromium',
      'Google/Chrome Beta',
      'Google/Chrome Dev',
      'Google/Chrome Canary',
      'BraveSoftware/Brave-Browser',
      'Microsoft Edge',
      'Vivaldi',
      'Arc/User Data',
    ].map((name) => join(home, 'Library/Application Support', name)),
  );
});
