import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { extensionFiles, isInstalled } from '../../src/home/extension.ts';
import { onTerminal, start, SURF } from '../cli/shell.ts';
import { Person, startBrowser } from '../support/browser.ts';
import { test } from '../support/fixtures.ts';

test('setup guides a person from nothing to an answer, by way of signing in', async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true, cold: true });
  const profileDir = join(world.folder, 'own-browser');
  world.site.set({ access: 'login' });
  const setup = start(onTerminal([...SURF, 'setup', '--user-data-dir', profileDir]), world);
  const shows = (text: string) => expect.poll(() => setup.output.stdout).toContain(text);
  let browser;
  try {
    await shows('Which site?');
    setup.child.stdin.write('chatgtp\n');
    await shows('Type one of those names');
    setup.child.stdin.write(' Claude\n');
    await shows('Waiting for the extension');

    mkdirSync(join(profileDir, 'Default'));
    writeFileSync(join(profileDir, 'Default/Preferences'), '{"extensions":{"ui":{"developer_mode":true}}}');
    const load = `--load-extension=${extensionFiles(world.paths).unpacked}`;
    browser = await startBrowser(profileDir, [...world.site.browserFlags, load]);
    await shows('The round goes on when');
    expect(world.site.ledger).toEqual([]);

    const person = new Person(() => ({ browser: browser!.process, profileDir }));
    // The round's tab, and the one that is shown for signing in.
    const signInTabs = async () => (await person.tabs()).filter(({ url }) => url.startsWith('https://claude.ai/login'));
    await expect.poll(signInTabs).toHaveLength(2);
    person.leave();
    world.site.set({ access: 'open' });

    const { code, stdout } = await setup.done;
    expect(stdout).toMatch(/is connected[^]+You said: Say hello[^]+surf is ready.+--provider claude/);
    expect([code, world.site.ledger.length, world.processOf('browser')]).toEqual([0, 1, undefined]);
  } finally {
    setup.child.kill();
    await browser?.stop();
  }
});

test('setup names a wrong site before it changes anything, and an extension that never comes', async ({ ownWorld }) => {
  const world = await ownWorld({ managed: true });
  const setup = async (...flags: string[]) =>
    (await world.surf(['setup', '--user-data-dir', 'own-browser', ...flags])).stderr;

  expect(await setup('--provider', 'chatgtp')).toContain('[unknown_provider]');
  expect(isInstalled(world.paths)).toBe(false);
  expect(await setup('--wait', '--timeout', '1s')).toMatch(/^\[extension_missing][^]+Load unpacked/);
});
