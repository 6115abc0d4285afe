import { misuse, type Failure } from '../../base/errors.ts';
import type { CommandContext } from '../../client/caller.ts';
import { parseDuration } from '../../contract/duration.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { DEFAULT_TOOLS } from '../../contract/setup/agents.ts';
import { remoteSettings } from '../../home/remote-settings.ts';
import { agentClients } from '../../home/agent-clients.ts';
import { installSurfLauncher } from '../../home/node-path.ts';
import { distPath } from '../../home/paths.ts';
import type { Fields } from '../tool.ts';
import { tomlTables } from './toml.ts';

export type McpInput = ParsedInputOf<'mcp'>;
type ClientName = NonNullable<McpInput['client']>;

/** What `mcp` prints for any action but `serve`. */
export interface McpReport {
  json: Fields;
  text: string;
  notes: string[];
  /** Why a client could not be set up, though others may have been. */
  error?: Failure | undefined;
}

/** How a client reaches the server, in no client's format yet. */
export type Endpoint = { command: string; args: string[]; env: Fields } | { url: string; headers: Fields };

/** The variables that find the engine, Redis and the screen. A client gives its servers almost none unasked. */
const remoteVariables = Object.values(remoteSettings).flatMap(({ variable, scope }) =>
  scope === 'client' ? variable : [],
);
const passedVariables = ['SURF_HOME', 'SURF_SOCKET', 'PATH', 'DISPLAY', 'WAYLAND_DISPLAY', ...remoteVariables];
/** How much longer than its wait a call may take, to start the engine and pack files. */
const TIMEOUT_MARGIN_SECONDS = 75;
/** The time limit of a call in Cursor, which has no setting for it. */
const CURSOR_TIMEOUT_MS = 60_000;

/** The options that an entry states, by field. */
const chosenOptions = ({ max_wait, tools, reveal, web_ai, whole_replies }: McpInput): [string, string | true][] =>
  Object.entries({
    max_wait: String(max_wait),
    tools: tools !== DEFAULT_TOOLS && tools,
    reveal,
    web_ai,
    whole_replies,
  }).filter((option): option is [string, string | true] => option[1] !== false);

/** With `http`, this starts the engine's HTTP server, which from then on starts with the engine. */
export async function endpointOf(input: McpInput, { client, signal }: CommandContext): Promise<Endpoint> {
  const options = chosenOptions(input);
  const policies = client.configuration.policies?.flatMap(({ source }) => ['--policy', source]) ?? [];
  if (input.http && policies.length > 0) throw misuse('mcp', "Over HTTP only the home's policy applies. Use --scope.");
  if (input.http) {
    const dashboard = new URL((await client.call('dashboard', { scope: input.scope }, { signal })).url);
    const query = new URLSearchParams(options.map(([field, value]) => [field, String(value)]));
    const headers = { Authorization: `Bearer ${dashboard.searchParams.get('token')}` };
    return { url: `${dashboard.origin}/mcp?${query}`, headers };
  }
  const flags = options.flatMap(([field, value]) => [
    `--${field.replaceAll('_', '-')}`,
    ...(value === true ? [] : [value]),
  ]);
  const values: NodeJS.ProcessEnv = { ...process.env, SURF_HOME: client.paths.home };
  // The agent starts the server in another folder, so it needs the whole paths.
  for (const name of remoteVariables) values[name] &&= client.configuration.given[name];
  const env = Object.fromEntries(passedVariables.flatMap((name) => (values[name] ? [[name, values[name]]] : [])));
  const args = ['mcp', ...flags, ...policies];
  // The launcher is a shell script, which a remote client on Windows could not run.
  if (process.platform === 'win32') return { command: process.execPath, args: [distPath('cli.cjs'), ...args], env };
  return { command: installSurfLauncher(client.paths), args, env };
}

/** The key under which a client's file lists its servers. */
export const serversKeyOf = (client: ClientName): string =>
  client === 'codex' ? 'mcp_servers' : client === 'vscode' ? 'servers' : 'mcpServers';

/** The entry in one client's format. */
export function entryOf(client: ClientName, endpoint: Endpoint, { max_wait }: McpInput): Fields {
  const tool_timeout_sec = Math.ceil(parseDuration(max_wait) / 1000) + TIMEOUT_MARGIN_SECONDS;
  if ('command' in endpoint)
    return {
      ...(client === 'vscode' && { type: 'stdio' }),
      ...endpoint,
      ...(client === 'codex' && { tool_timeout_sec }),
    };
  const { url, headers } = endpoint;
  if (client === 'codex') return { url, http_headers: headers, tool_timeout_sec };
  if (client === 'gemini') return { httpUrl: url, headers };
  return client === 'cursor' ? endpoint : { type: 'http', ...endpoint };
}

/** What the user of these clients should know about the entry. */
export function notesOn(clients: ClientName[], { http, max_wait }: McpInput, home: string): string[] {
  // Other settings are left out, since they can hold passwords and an entry is often committed.
  const leftOut = Object.keys(process.env).filter(
    (name) => name.startsWith('SURF_') && !passedVariables.includes(name),
  );
  return [
    http &&
      "The entry has the engine's token, so do not commit it. It works while the engine runs: see surf service --help",
    !http && leftOut.length > 0 && `To keep ${leftOut.join(', ')} for it, set them in ${home}/config.json.`,
    clients.includes('cursor') &&
      parseDuration(max_wait) >= CURSOR_TIMEOUT_MS &&
      'Cursor may give up on a call after 60 s, which is within this --max-wait.',
  ].filter((note) => typeof note === 'string');
}

const configFileOf = (client: ClientName): string =>
  ({
    claude: ".mcp.json in the project, or Claude Desktop's claude_desktop_config.json",
    gemini: '~/.gemini/settings.json',
    vscode: '.vscode/mcp.json',
  })[client as string] ?? agentClients().find(({ name }) => name === client)!.mcpFile;

/** `mcp config`: the entry as JSON, and as the client's file has it. */
export async function printableEntry(input: McpInput, context: CommandContext): Promise<McpReport> {
  const { client = 'claude' } = input;
  const surf = entryOf(client, await endpointOf(input, context), input);
  const json = { [client === 'vscode' ? 'servers' : 'mcpServers']: { surf } };
  const text = client === 'codex' ? tomlTables([serversKeyOf(client), 'surf'], surf) : JSON.stringify(json, null, 2);
  const file = input.http && client === 'claude' ? agentClients()[0]!.mcpFile : configFileOf(client);
  return { json, text, notes: [`Add this to ${file}.`, ...notesOn([client], input, context.client.paths.home)] };
}
