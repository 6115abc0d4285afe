import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { gate, MARKED, say } from '../support/fixtures.ts';
import { authorizedClient } from '../support/remote.ts';
import type { World } from '../support/world.ts';
import { COMPOSER, NEW_CHAT } from '../tabs/desk.ts';
import { startBridge } from './bridge.ts';
import { test, traces } from './cursor.ts';

const roundOf = async ({ printed }: ReturnType<World['start']>): Promise<string> =>
  (await printed('stderr', /Round (\w+)/))[1]!;

/** Leaves an answer half written, in a conversation that has its address. */
async function halfAnswered(world: World, prompt: string, submit: () => ReturnType<World['start']>) {
  const slow = gate();
  world.site.script(prompt, { steps: [say('Half, '), slow.pause, say('whole.'), MARKED] });
  const running = submit();
  const id = await roundOf(running);
  await expect.poll(async () => (await world.status(id)).conversation_url).toBeTruthy();
  return { id, done: running.done, goOn: slow.open };
}

test.for(['.clickSend(', '.revokeAndLook(', 'browser_unlock'])(
  'a daemon that is killed while the bridge has %s sends once, and the tab is unlocked',
  async (part, { world, bridge, cursor, prompt }) => {
    const view = await bridge.open(NEW_CHAT);
    const killed = bridge.before(part, async () => {
      world.signal('daemon', 'SIGKILL');
      if (part === 'browser_unlock') throw new Error('The request was lost.');
    });

    expect(await cursor.submit(prompt, ['--view-id', view.viewId]).done).toMatchObject({ code: 0 });

    await killed;
    expect([cursor.read('out.md'), world.sends(prompt).length]).toEqual([`You said: ${prompt}\n`, 1]);
    await cursor.allUnlocked();
  },
);

test("a dead worker's click that reaches the page only when the next is about to click does nothing", async ({
  world,
  bridge,
  cursor,
  prompt,
}) => {
  const view = await bridge.open(NEW_CHAT);
  const second = gate();
  let sendsBeforeSecond;
  const late = bridge.before('.clickSend(', async () => {
    void bridge.before('.clickSend(', async () => {
      second.open();
      await late;
      sendsBeforeSecond = await world.person.evaluate(view, `${COMPOSER}.textContent.includes('${prompt}') ? 0 : 1`);
    });
    world.signal('worker', 'SIGKILL');
    await second.opened;
  });

  expect(await cursor.submit(prompt, ['--view-id', view.viewId]).done).toMatchObject({ code: 0 });

  expect([sendsBeforeSecond, world.sends(prompt).length]).toEqual([0, 1]);
});

test('a tab that closes just before the click sends from no other, and the round waits for a person', async ({
  world,
  bridge,
  cursor,
  prompt,
}) => {
  const [other, view] = [await bridge.open(NEW_CHAT), await bridge.open(NEW_CHAT)];
  await world.person.evaluate(other, `${COMPOSER}.focus(), document.execCommand('insertText', false, 'Mine')`);
  const [before, sends] = [await traces(world, other), world.site.ledger.length];
  void bridge.before('.clickSend(', () => bridge.close(view));

  const { code } = await cursor.submit(prompt, ['--view-id', view.viewId]).done;

  expect([code, cursor.meta()]).toMatchObject([5, { status: 'failed', failure: 'delivery_not_proven' }]);
  expect([await traces(world, other), world.site.ledger.length]).toEqual([before, sends]);
  await cursor.allUnlocked();
});

test("a tab that closes after the send has its answer read in a new tab, and not from another's", async ({
  world,
  bridge,
  cursor,
  prompt,
}) => {
  const [other, view] = [await bridge.open(NEW_CHAT), await bridge.open(NEW_CHAT)];
  const before = await traces(world, other);
  const { done, goOn } = await halfAnswered(world, prompt, () => cursor.submit(prompt, ['--view-id', view.viewId]));

  await bridge.close(view);
  goOn();

  expect(await done).toMatchObject({ code: 0 });
  expect([cursor.read('out.md'), world.sends(prompt).length]).toEqual(['Half, whole.\n', 1]);
  expect([await traces(world, other), bridge.views.length]).toEqual([before, 2]);
  await cursor.allUnlocked();
});

test('a page that reloads between two pieces of a long prompt still gets all of it', async ({
  world,
  bridge,
  cursor,
  prompt,
}) => {
  const view = await bridge.open(NEW_CHAT);
  const long = `${prompt} ${'a'.repeat(4000)} second piece`;
  const reloaded = bridge.before('second piece', async () => {
    // A restored draft would give the loss away.
    await world.person.evaluate(view, `document.execCommand('selectAll'), document.execCommand('delete')`);
    await expect.poll(() => world.person.evaluate(view, `${COMPOSER}.textContent`)).toBe('');
    await world.person.evaluate(view, 'window.isOld = true, localStorage.clear(), location.reload()');
    await expect.poll(() => world.person.evaluate(view, `!window.isOld && !!${COMPOSER}`).catch(() => 0)).toBe(true);
  });
  const sends = world.site.ledger.length;

  expect(await cursor.submit(long, ['--view-id', view.viewId]).done).toMatchObject({ code: 0 });

  await reloaded;
  expect([world.sends(long).length, world.site.ledger.length - sends]).toEqual([1, 1]);
});

test('a round outlives its command and a restart of the bridge on another port', async ({
  world,
  bridge,
  cursor,
  prompt,
}) => {
  await bridge.open(NEW_CHAT);
  const first = { running: undefined as ReturnType<World['start']> | undefined };
  const { id, goOn } = await halfAnswered(
    world,
    prompt,
    () => (first.running = cursor.submit(prompt, ['--url', NEW_CHAT])),
  );

  first.running!.child.kill('SIGKILL');
  bridge.stop();
  await expect.poll(async () => (await world.status(id)).waiting?.code).toBe('browser_unreachable');
  await bridge.listen();
  cursor.announce();
  const again = cursor.submit(prompt, ['--url', NEW_CHAT]);
  await again.printed('stderr', new RegExp(`Attached to round ${id}`));
  goOn();

  expect(await again.done).toMatchObject({ code: 0 });
  expect([cursor.read('out.md'), world.sends(prompt).length]).toEqual(['Half, whole.\n', 1]);
  await cursor.allUnlocked();
});

test('`surf down` unlocks the tab, and the round goes on after `surf up`', async ({
  world,
  bridge,
  cursor,
  prompt,
}) => {
  const view = await bridge.open(NEW_CHAT);
  const { id, goOn } = await halfAnswered(world, prompt, () => cursor.submit(prompt, ['--view-id', view.viewId]));

  await world.surf(['down']);
  expect(view.isLocked).toBe(false);
  goOn();
  await world.surf(['up']);

  expect(await world.ended(id)).toMatchObject({ state: 'captured', response: 'Half, whole.' });
  await cursor.allUnlocked();
});

test("a second prompt follows in the same tab, and another window's bridge cannot take over meanwhile", async ({
  world,
  bridge,
  cursor,
  prompt,
}) => {
  const view = await bridge.open(NEW_CHAT);
  const flags = ['--view-id', view.viewId, '--url', NEW_CHAT];
  const { done, goOn } = await halfAnswered(world, prompt, () => cursor.submit(prompt, flags));
  const elsewhere = await startBridge(world.person);
  onTestFinished(elsewhere.stop);

  const refused = await cursor.submit('No', [...flags, '--meta-output', 'no.json'], {
    CURSOR_BROWSER_BRIDGE_PORT: String(elsewhere.port),
  }).done;
  expect([refused.code, refused.stderr]).toEqual([5, expect.stringContaining('[tab_busy]')]);
  goOn();
  await done;
  const { conversation_url, round_id } = cursor.meta();

  expect(await cursor.submit('And then?', flags).done).toMatchObject({ code: 0 });
  expect([cursor.read('out.md'), cursor.meta()]).toMatchObject(['You said: And then?\n', { conversation_url }]);
  await expect(world.call('follow', { id: round_id, prompt: 'More' })).rejects.toThrow('[unsupported]');
});

test('a signed-out tab is unlocked for the user, and does not hold up later rounds once it is closed', async ({
  world,
  bridge,
  cursor,
  prompt,
}) => {
  const view = await bridge.open(NEW_CHAT);
  world.site.set({ access: 'guest' });

  const { code, stderr } = await cursor.submit(prompt, ['--view-id', view.viewId]).done;

  expect([code, cursor.meta()]).toMatchObject([5, { status: 'failed', failure: 'signed_out' }]);
  expect(stderr).toContain("Sign in in Cursor's browser");
  await cursor.allUnlocked();
  await bridge.close(view);
  expect(await world.ended(cursor.meta().round_id)).toMatchObject({ error: { code: 'tab_gone' } });
  expect([bridge.views, world.sends(prompt)]).toEqual([[], []]);
});

test('a tab that is unknown, foreign, ambiguous or in another conversation is refused before anything runs in one', async ({
  bridge,
  cursor,
}) => {
  const [view] = [await bridge.open(NEW_CHAT), await bridge.open(NEW_CHAT)];
  const foreign = await bridge.open('data:text/html,<title>Notes</title>');
  const refusals = [
    [[], 2, 'bad_usage'],
    [['--view-id', 'ffffff'], 5, 'tab_gone'],
    [['--view-id', foreign.viewId], 5, 'tab_foreign'],
    [['--url', NEW_CHAT], 5, 'ambiguous_url'],
    [['--view-id', view.viewId, '--url', `${NEW_CHAT}c/${crypto.randomUUID()}`], 5, 'url_mismatch'],
  ] as const;

  for (const [flags, exit, failure] of refusals) {
    const { code, stderr } = await cursor.submit('Hello', [...flags]).done;
    expect([code, stderr]).toEqual([exit, expect.stringContaining(`[${failure}]`)]);
    expect(stderr).toContain('surf cursor-browser.tab.list');
  }
  expect(new Set(bridge.calls.map(({ name }) => name))).toEqual(new Set(['browser_tabs']));
});

test("a remote client's submit uses the host's bridge, and gets its files", async ({ world, bridge, prompt }) => {
  const view = await bridge.open(NEW_CHAT);
  using client = await authorizedClient(world);
  writeFileSync(join(client.folder, 'in.md'), prompt);
  const args = ['cursor-browser.submit', '--input', 'in.md', '--output', 'out.md', '--view-id', view.viewId];

  expect(await client.surf(args, { env: { CURSOR_BROWSER_BRIDGE_PORT: String(bridge.port) } })).toMatchObject({
    code: 0,
  });

  expect(readFileSync(join(client.folder, 'out.md'), 'utf8')).toBe(`You said: ${prompt}\n`);
});

test('a port file that others can write is not believed', async ({ bridge, cursor }) => {
  const view = await bridge.open(NEW_CHAT);
  chmodSync(cursor.portFile, 0o666);
  onTestFinished(() => chmodSync(cursor.portFile, 0o644));

  const { code, stderr } = await cursor.submit('Hello', ['--view-id', view.viewId]).done;

  expect([code, stderr, bridge.calls]).toEqual([5, expect.stringContaining('other users can write it'), []]);
  expect(cursor.meta()).toMatchObject({ status: 'failed', sent: 'no', controlled_view_id: null });
});

test('a stale port file is not believed once another user has the port', async ({ cursor, skip }) => {
  skip(process.platform !== 'linux' || process.getuid!() !== 0, 'Only root can be a second user, and only Linux says.');
  const script = `process.setuid(65534);
    require('net').createServer().listen(0, '127.0.0.1', function () { console.log(String(this.address().port)); });`;
  const other = spawn(process.execPath, ['-e', script]);
  onTestFinished(() => void other.kill());
  writeFileSync(cursor.portFile, String(await once(other.stdout, 'data')));

  const { code, stderr } = await cursor.submit('Hello', ['--view-id', 'ffffff']).done;

  expect([code, stderr]).toEqual([5, expect.stringContaining('another user listens on that port')]);
});
