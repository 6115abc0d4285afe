import { z } from 'zod';
import { SurfError } from '../../base/errors.ts';
import { text } from '../../contract/fields.ts';
import { commands } from '../../contract/index.ts';
import { defineCompatCommand, delegate, report, traitsOf, type CompatCommand } from '../compat-command.ts';

const LOAD_MS = 8000;
/** A number up to this is a position in the list, from 1. A browser's own ids are far larger. */
const MAX_POSITION = 999;

export const tabCommands: CompatCommand[] = [
  defineCompatCommand({
    name: 'open',
    summary: 'Open a tab in the background, and wait for it to load.',
    example: 'surf open https://example.com',
    ...traitsOf(commands['tab.new']),
    positionals: ['url'],
    input: commands['tab.new'].input,
    async run(input, host) {
      const { client, signal } = host;
      const before = await client.call('tab.list', { profile: input.profile }, { signal });
      const { id, url } = await client.call('tab.new', input, { signal });
      const duplicate = before.find((tab) => tab.url === url);
      if (duplicate) host.say(`Warning: tab ${duplicate.id} shows this address already.`);
      const loading = client.call('wait.load', { tab_id: id, timeout: LOAD_MS }, { signal });
      const loaded = await loading.then(() => true).catch(() => false);
      return report({ id, url, loaded }, `Created tab ${id}: ${url}${loaded ? '' : ' (still loading)'}`);
    },
  }),
  defineCompatCommand({
    name: 'tab-switch',
    summary: 'Make a tab the one that your commands use.',
    example: 'surf tab-switch 2',
    ...traitsOf(commands['tab.switch']),
    positionals: ['tab'],
    input: z.strictObject({ tab: text('TAB', 'Its place in `surf tabs`, from 1, or its target id') }),
    async run({ tab }, host) {
      if (!(Number(tab) <= MAX_POSITION)) return delegate('tab.switch', { id: tab });
      const tabs = await host.client.call('tab.list', {}, { signal: host.signal });
      const id = tabs[Number(tab) - 1]?.id;
      if (id === undefined) throw new SurfError('tab_gone', `There is no tab ${tab}, of ${tabs.length}.`);
      return delegate('tab.switch', { id });
    },
  }),
  defineCompatCommand({
    name: 'tab-cleanup',
    summary: "Close surf's own idle tabs, and no others.",
    example: 'surf tab-cleanup',
    ...traitsOf(commands.reap),
    topic: 'tabs',
    input: z.strictObject({}),
    run: () => delegate('reap', {}),
  }),
  defineCompatCommand({
    name: 'mouse-click',
    summary: 'Click a point of the viewport.',
    example: 'surf mouse-click 400 300',
    ...traitsOf(commands.click),
    positionals: ['x', 'y'],
    input: commands.click.input.omit({ target: true, ref: true, selector: true }),
    run: (input) => delegate('click', input),
  }),
];
