import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { EXTENSION_ID } from '../../src/contract/extension-protocol.ts';
import { extensionFiles } from '../../src/home/extension.ts';
import { manifestUnder } from '../../src/home/extension-package.ts';
import { startBrowser } from '../support/browser.ts';
import { askChrome, killHost } from '../support/extension.ts';
import { isFullRun, testWith } from '../support/fixtures.ts';
import { stalledRound } from '../support/stories.ts';
import type { World } from '../support/world.ts';

const test = testWith({ link: 'extension' });

const edit = (file: string, change: (text: string) => string) =>
  writeFileSync(file, change(readFileSync(file, 'utf8')));
const profilesOf = async (world: World): Promise<string[]> =>
  (await world.call('profiles')).profiles.map(({ name }: any) => name);
/** With no --browser, `install` also looks in the usual folders, which must not be this machine's. */
const elsewhere = ({ folder }: World) => ({ env: { HOME: folder, XDG_CONFIG_HOME: folder } });

async function failures(world: World, ...flags: string[]) {
  const { json, code } = await world.surf(['doctor', '--json', ...flags]);
  const failed = json.checks.filter(({ ok }: any) => !ok);
  expect(code).toBe(failed.length > 0 ? 1 : 0);
  return Object.fromEntries(failed.map(({ name, detail, fix }: any) => [name, `${detail} ${fix}`]));
}

test('doctor finds a sound link in order, and leaves no tab', async ({ world }) => {
  const { stdout, code } = await world.surf(['doctor']);

  expect([code, stdout]).toEqual([0, expect.stringMatching(/^ok +extension +chrom\w+-\w{6}: \w*Chrome\/.+extension/m)]);
  expect((await world.call('status')).browser).toEqual({ kind: 'extension', connected: true, pid: null });
  await expect.poll(() => world.person.tabs()).toHaveLength(1);
});

test('doctor names a wrong id and a host that exits at start, and its fix mends both (F47)', async ({ world }) => {
  const files = extensionFiles(world.paths);
  const launcher = readFileSync(files.launcher);
  edit(manifestUnder(join(world.folder, 'profile')), (text) => text.replace(EXTENSION_ID, 'a'.repeat(32)));
  expect(await failures(world)).toEqual({ registration: expect.stringMatching(/wrong extension id.+surf install$/) });

  writeFileSync(files.host, 'throw new Error("Out of order")');
  killHost(world.paths);
  expect(await failures(world)).toMatchObject({
    host: expect.stringMatching(/exits at start.+Out of order.+surf install$/),
    extension: expect.stringContaining('is not connected'),
  });

  await world.surf(['install'], elsewhere(world));
  expect(await failures(world)).toEqual({});
  expect((await world.surf(['swlogs'])).stdout).toMatch(/error +Access to the specified native messaging host is forb/);
  writeFileSync(files.launcher, launcher);
});

test('doctor and ask both name an extension that no browser has loaded (F47)', async ({ ownWorld }) => {
  const world = await ownWorld({ link: 'cdp', managed: true });
  await world.surf(['install', '--user-data-dir', 'unused']);

  const [failed, asked] = await Promise.all([failures(world), world.surf(['ask', 'Hello', '--json'])]);

  expect(failed).toEqual({ extension: expect.stringMatching(/is missing.+Load unpacked and .+extension\/unpacked/) });
  expect([asked.code, asked.json.error.code, world.processOf('browser')]).toEqual([1, 'extension_missing', undefined]);
  await world.surf(['uninstall']);
  expect((await world.surf(['ask', 'Hello'])).stdout).toBe('You said: Hello\n');
});

test.runIf(isFullRun)('an extension of another build is noticed, and replaced by a reload', async ({ world }) => {
  const manifest = join(extensionFiles(world.paths).unpacked, 'manifest.json');
  edit(manifest, (text) => JSON.stringify({ ...JSON.parse(text), version_name: 'older' }));
  await world.call('restart-extension');
  await world.surf(['extension.build']);

  expect((await world.surf(['extension.fresh', '--json'])).json).toMatchObject({
    fresh: false,
    loaded: [{ build: 'older' }],
    error: { code: 'extension_outdated' },
  });
  expect(await failures(world)).toEqual({ extension: expect.stringMatching(/older.+surf extension.reload/) });

  expect((await world.surf(['extension.reload'])).code).toBe(0);
  expect(await world.surf(['extension.fresh', '--json'])).toMatchObject({ code: 0, json: { fresh: true } });
});

test("doctor --fix clears our leftovers, and spares a round's tab and the person's", async ({ world, prompt }) => {
  const { person } = world;
  const { id, goOn, whole } = await stalledRound(world, prompt);
  const [{ machine }] = (await world.call('profiles')).profiles;
  await person.open(`about:blank#surf-${machine}-9999`, true);
  const theirs = { targetId: await person.open('data:text/html,Theirs', true) };
  await expect.poll(() => askChrome(person, `chrome.tabs.query({ url: 'data:*' })`)).toHaveLength(1);
  await askChrome(
    person,
    `Promise.all([chrome.tabs.query({ url: 'data:*' }), chrome.tabGroups.query({})])
      .then(([[tab], [group]]) => chrome.tabs.group({ tabIds: tab.id, groupId: group.id }))`,
  );

  expect((await world.surf(['doctor'])).stdout).toContain('Leftover tabs: 2. Run: surf doctor --fix');
  expect((await world.surf(['doctor', '--fix'])).stdout).toContain('Leftover tabs cleared: 2.');
  expect((await world.surf(['doctor'])).stdout).not.toContain('Leftover');

  goOn();
  expect(await world.settled(id)).toMatchObject(whole);
  expect((await world.timeline(id)).filter(({ event }) => event === 'leased')).toHaveLength(1);
  await expect.poll(() => person.busyTabs()).toMatchObject([theirs]);
  await person.close(theirs);
});

test('a second profile, even a copy of the first, has its own name, and a round must name one', async ({
  world,
  prompt,
}) => {
  const [first] = await profilesOf(world);
  const [original, copy] = [join(world.folder, 'profile'), join(world.folder, 'copy')];
  for (const part of ['NativeMessagingHosts', 'Default/Local Extension Settings'])
    cpSync(join(original, part), join(copy, part), { recursive: true });
  const load = `--load-extension=${extensionFiles(world.paths).unpacked}`;
  const other = await startBrowser(copy, [...world.site.browserFlags, load]);
  onTestFinished(() => other.stop());
  await expect.poll(() => profilesOf(world)).toHaveLength(2);
  const second = (await profilesOf(world)).find((name) => name !== first)!;

  for (const command of [['ask', prompt], ['swlogs'], ['extension.reload']])
    expect(await world.surf([...command, '--json'])).toMatchObject({
      code: 2,
      json: { error: { code: 'ambiguous_profile' } },
    });
  expect(world.sends(prompt)).toEqual([]);
  const { id, goOn, whole } = await stalledRound(world, prompt, { profile: second });
  expect(await world.person.busyTabs()).toEqual([]);
  goOn();
  expect(await world.settled(id)).toMatchObject({ ...whole, profile: second });

  await other.stop();
  expect(await failures(world, '--fix')).toEqual({});
  expect(await profilesOf(world)).toEqual([first]);
});
