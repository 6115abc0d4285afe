import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { NEW_CHAT, testAtDesk } from './desk.ts';

const test = testAtDesk();

test('a project gets a window that takes no focus, and its rounds share one conversation', async ({
  world,
  desk,
  prompt,
}) => {
  const [front] = (await world.call('focus.state')).activeTabs;
  desk.write('repo/src/main.c', '');

  const [bound] = (await desk.run('surf bind mustard --create-tab --dir repo --json')).json.projects;
  await expect.poll(() => world.call('bind')).toMatchObject({ projects: [{ status: 'ready' }] });
  const first = (await desk.run(`surf ask "${prompt}" --project-from . --json`, 'repo/src')).json;
  const second = await world.settled(await world.ask(`After ${prompt}`, { project: 'mustard' }));

  const expected = {
    state: 'captured',
    tab_id: bound.tab_id,
    conversation_url: first.conversation_url,
    focus_changed: false,
  };
  expect([first, second]).toMatchObject([expected, expected]);
  expect(desk.json(bound.file)).toMatchObject({ conversation_url: first.conversation_url });
  const tabs = await desk.list();
  expect(tabs).toContainEqual(front);
  expect(tabs.filter(({ windowId }) => windowId !== front.windowId)).toMatchObject([{ id: bound.tab_id }]);
  await world.call('bind', { name: 'mustard', remove: true });
  expect(existsSync(bound.file)).toBe(false);
});

test('a binding that is missing, stale or damaged sends nothing, and its file is left as it was', async ({
  world,
  desk,
  prompt,
}) => {
  const tab = await desk.openChat();
  const [{ file }] = (await world.call('bind', { name: 'stale', tab_url: tab.url })).projects;
  const [written, damaged] = [desk.read(file), join(world.paths.projects, 'damaged.json')];
  desk.write(damaged, '{"tab_id": "12');

  await expect(world.ask(prompt, { project: 'unheard' })).rejects.toThrow('[unknown_project]');
  for (const more of [{}, { create_tab: true }, { repair: 'forget' }])
    await expect(world.ask(prompt, { project: 'damaged', ...more })).rejects.toThrow(`[file_damaged] ${damaged}`);
  await expect(world.call('bind', { name: 'damaged', tab_id: tab.id })).rejects.toThrow('[file_damaged]');
  await desk.go(tab, NEW_CHAT);
  await expect(world.ask(prompt, { project: 'stale', repair: 'forget' })).rejects.toThrow(/binding_stale.*has moved/);
  await world.person.close(tab);
  await expect.poll(desk.list).toHaveLength(1);
  await expect(world.ask(prompt, { project: 'stale' })).rejects.toThrow(/binding_stale.*is not open/);

  expect((await desk.run('surf bind')).stdout).toMatch(/damaged +file_damaged\nstale +\d+ +binding_stale/);
  expect([desk.read(file), desk.read(damaged)]).toEqual([written, '{"tab_id": "12']);
  expect((await world.call('rounds', { text: prompt })).rounds).toEqual([]);
});
