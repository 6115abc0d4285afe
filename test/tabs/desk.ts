import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect } from 'vitest';
import { redactUrl } from '../../src/base/secrets/redact.ts';
import type { TabView } from '../../src/contract/tabs/views.ts';
import type { TurnUpdate } from '../../src/simulator/conversation.ts';
import { cleanEnv, DIST } from '../support/cli.ts';
import { testWith } from '../support/fixtures.ts';
import type { World, WorldOptions } from '../support/world.ts';

export const NEW_CHAT = 'https://chatgpt.com/';
export const answered = (text: string): TurnUpdate[] => [
  { kind: 'text', text },
  { kind: 'end', how: 'stop' },
];

export const COMPOSER = `[...document.querySelectorAll('.ProseMirror')].find((editor) => editor.pmViewDesc)`;

/** A person's tabs, and a folder in which they or their agent type commands. */
export function deskIn(world: World) {
  const { person, site } = world;
  const folder = mkdtempSync(join(world.folder, 'desk-'));
  const list = (): Promise<TabView[]> => world.call('tab.list');
  const loaded = (tab: { targetId: string }) =>
    expect.poll(() => person.evaluate(tab, `!!${COMPOSER}`).catch(() => false)).toBe(true);
  const urlOf = async ({ targetId }: { targetId: string }) =>
    (await person.tabs()).find((tab) => tab.targetId === targetId)?.url;

  async function open(url: string) {
    const known = (await list()).map(({ id }) => id);
    const tab = { targetId: await person.open(url, true) };
    if (url.startsWith(NEW_CHAT)) await loaded(tab);
    const find = async () => (await list()).find((one) => one.url === redactUrl(url) && !known.includes(one.id));
    await expect.poll(find).toBeDefined();
    return { ...tab, id: (await find())!.id, url };
  }

  /** A command line, through a real shell. */
  function start(line: string, cwd = '.') {
    const script = `surf() { exec '${process.execPath}' '${join(DIST, 'cli.cjs')}' "$@"; }\n${line}`;
    const child = spawn('bash', ['-c', script], {
      cwd: join(folder, cwd),
      env: { ...cleanEnv, ...world.env, TMPDIR: folder },
    });
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    const done = once(child, 'close').then(([code]) => ({
      code,
      ...output,
      json: /^(\{|\[(?![A-Z]))/.test(output.stdout) ? JSON.parse(output.stdout) : undefined,
    }));
    return { child, output, done };
  }

  const read = (name: string) => readFileSync(name.startsWith('/') ? name : join(folder, name), 'utf8');
  return {
    folder,
    list,
    open,
    urlOf,
    start,
    read,
    run: (line: string, cwd?: string) => start(line, cwd).done,
    json: (name: string) => JSON.parse(read(name)),

    write(name: string, content: string | Buffer) {
      const file = name.startsWith('/') ? name : join(folder, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    },

    /** A conversation from before, in a tab of its own. */
    async openChat(turns = [{ prompt: 'Earlier.', updates: answered('Long ago.') }], isFull = false) {
      const conversation = site.seed(turns, isFull);
      return { ...(await open(`${NEW_CHAT}c/${conversation.id}`)), conversationId: conversation.id };
    },

    async go(tab: { targetId: string }, url: string) {
      await person.send(tab, 'Page.navigate', { url });
      await expect.poll(() => urlOf(tab)).toBe(url);
    },

    async bringForward({ targetId }: { targetId: string }) {
      await (await person.cdp()).call('Target.activateTarget', { targetId });
    },
  };
}

export type Desk = ReturnType<typeof deskIn>;

/** The engine gets a HOME of its own, since it looks in `~/.pi`. After each test only the browser's first tab is left. */
export function testAtDesk(options: WorldOptions = {}) {
  const home = mkdtempSync(join(tmpdir(), 'surf-test-home-'));
  afterAll(() => rmSync(home, { recursive: true, force: true }));
  return testWith({ ...options, env: { HOME: home, ...options.env } }).extend<{ desk: Desk }>({
    desk: async ({ world }, use) => {
      const before = (await world.person.tabs()).map(({ targetId }) => targetId);
      await use(deskIn(world));
      const added = async () => (await world.person.tabs()).filter(({ targetId }) => !before.includes(targetId));
      for (const tab of await added()) await world.person.close(tab).catch(() => {});
      await expect.poll(added).toEqual([]);
    },
  });
}
