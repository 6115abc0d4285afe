import { z } from 'zod';
import { errors, exitCodes } from '../base/error-codes.ts';
import { SurfError } from '../base/errors.ts';
import { duration, noInput, text } from '../contract/fields.ts';
import type { InputOf } from '../contract/index.ts';
import type { BridgeAddress } from '../contract/tabs/cursor.ts';
import { tabSeparated } from '../contract/tabs/views.ts';
import { absolute, port } from '../home/setting-types.ts';
import {
  defineCompatCommand,
  defineRoundCommand,
  report,
  roundTraits,
  type CompatCommand,
  type Host,
  type Report,
} from './compat-command.ts';
import { inCursorTerms } from './webgpt/cursor-meta.ts';
import { collectSubmit, queueSubmit, submitFlags, type Destination } from './webgpt/submit.ts';

const PORT_FILE = '/tmp/cursor-browser-bridge-port';
/** The original tool's exit code for any failure but bad usage. */
const FAILED = 5;

function bridgeAddress(folder: string): BridgeAddress {
  const given = process.env.CURSOR_BROWSER_BRIDGE_PORT?.trim();
  const file = process.env.SURF_CURSOR_PORT_FILE;
  if (!given) return { file: file ? absolute(file, folder) : PORT_FILE };
  const parsed = port.parse(given);
  if (parsed) return { port: parsed };
  throw new SurfError('bad_setting', `CURSOR_BROWSER_BRIDGE_PORT must be a port from 1 to 65535, not "${given}".`, {
    hint: 'Correct it or unset it.',
  });
}

const listTabs = defineCompatCommand({
  name: 'cursor-browser.tab.list',
  summary: "List the tabs of Cursor's built-in browser: view id, title and address.",
  example: 'surf cursor-browser.tab.list --json',
  ...roundTraits.reads,
  input: noInput,
  async run(_, { client, folder, signal }) {
    const tabs = await client.call('cursor.tabs', { bridge: bridgeAddress(folder) }, { signal });
    const lines = tabs.map(({ viewId, title, url }) => [viewId, title, url]);
    return report(tabs, tabSeparated(lines, ''));
  },
});

const flags = submitFlags
  .pick({
    input: true,
    output: true,
    raw_output: true,
    meta_output: true,
    submitted_output: true,
    sentinel: true,
    stable_polls: true,
    allow_sensitive: true,
  })
  .extend({
    timeout: duration('Give up this long after the site takes the prompt').default(900),
    view_id: text('ID', 'The tab, from `surf cursor-browser.tab.list`').optional(),
    url: text('URL', 'The one tab at this address; with --view-id, the conversation that it must show').optional(),
  });
type Flags = z.output<typeof flags>;

function destinationOf({ view_id, url }: Flags, { client, folder, signal }: Host): Destination {
  return {
    options: { receipt: null, cursor: { viewId: view_id ?? null } },
    async choose(): Promise<InputOf<'ask'>> {
      const asked = { bridge: bridgeAddress(folder), view_id };
      const { profile, tab_id } = await client.call('cursor.connect', asked, { signal });
      // Callers go on giving the new-chat address with the view's id, after the view has moved to its conversation.
      const place = view_id ? { tab_id, expect_url: url?.includes('/c/') ? url : undefined } : { tab_url: url };
      // A rollover attaches the old conversation as a file, which the bridge cannot watch being uploaded.
      return { profile, ...place, rollover: false };
    },
  };
}

function asSubmit(asked: Flags): z.input<typeof submitFlags> {
  const { view_id: _, ...shared } = asked;
  return { ...shared, stdin: false };
}

function withExit(result: Report, { view_id }: Flags): Report {
  const { error } = result;
  if (!error) return result;
  const [message, hint] = [inCursorTerms(error.message, view_id), inCursorTerms(error.hint, view_id)];
  const isUsage = errors[error.code].exit === 'usage';
  return { ...result, error: { ...error, message, hint }, exit: isUsage ? exitCodes.usage : FAILED };
}

const submit = defineRoundCommand({
  name: 'cursor-browser.submit',
  summary: "Send a prompt file to a ChatGPT tab in Cursor's browser, and write the answer and its proof to files.",
  example: 'surf cursor-browser.submit --input request.md --output response.md --view-id f53e74',
  input: flags,
  phases: {
    async queue(asked, host) {
      if (asked.view_id === undefined && asked.url === undefined)
        throw new SurfError('bad_usage', 'Name the tab with --view-id or --url.', {
          hint: 'See: surf cursor-browser.tab.list',
        });
      const queued = await queueSubmit(asSubmit(asked), host, 'chatgpt', destinationOf(asked, host));
      return 'id' in queued ? queued : withExit(queued, asked);
    },
    collect: async (asked, round, host) =>
      withExit(await collectSubmit(asSubmit(asked), round, host, destinationOf(asked, host)), asked),
  },
});

export const cursor: CompatCommand[] = [listTabs, submit];
