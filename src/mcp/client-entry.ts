import type { ParsedInputOf } from '../contract/index.ts';
import { DEFAULT_TOOLS } from '../contract/setup/agents.ts';
import { surfCommand } from '../home/own-command.ts';

/** The variables that find the engine, Redis and the screen. A client gives its servers almost none unasked. */
const passedVariables = ['SURF_HOME', 'SURF_SOCKET', 'PATH', 'DISPLAY', 'WAYLAND_DISPLAY'];

const configFiles = {
  claude: ".mcp.json in the project, or Claude Desktop's claude_desktop_config.json",
  codex: '~/.codex/config.toml',
  cursor: '~/.cursor/mcp.json',
  gemini: '~/.gemini/settings.json',
  vscode: '.vscode/mcp.json',
};

/** TOML writes these strings and lists as JSON does. */
const tomlTable = (name: string, values: object): string =>
  [`[${name}]`, ...Object.entries(values).map(([key, value]) => `${key} = ${JSON.stringify(value)}`)].join('\n');

/** The entry as JSON and as the client's file has it, and what its user should know. */
export function clientEntry(
  { client = 'claude', max_wait, tools, reveal, web_ai }: ParsedInputOf<'mcp'>,
  home: string,
) {
  const [command, cli] = surfCommand;
  const args = [
    cli,
    'mcp',
    '--max-wait',
    String(max_wait),
    ...(tools === DEFAULT_TOOLS ? [] : ['--tools', tools]),
    ...(reveal ? ['--reveal'] : []),
    ...(web_ai ? ['--web-ai'] : []),
  ];
  const values: NodeJS.ProcessEnv = { ...process.env, SURF_HOME: home };
  const env = Object.fromEntries(passedVariables.flatMap((name) => (values[name] ? [[name, values[name]]] : [])));
  const surf = { command, args, env };
  const json = client === 'vscode' ? { servers: { surf: { type: 'stdio', ...surf } } } : { mcpServers: { surf } };
  const toml = `${tomlTable('mcp_servers.surf', { command, args })}\n\n${tomlTable('mcp_servers.surf.env', env)}`;
  // Other settings are left out, since they can hold passwords and an entry is often committed.
  const leftOut = Object.keys(process.env).filter(
    (name) => name.startsWith('SURF_') && !passedVariables.includes(name),
  );
  const notes = [
    `Add this to ${configFiles[client]}.`,
    ...(leftOut.length > 0 ? [`To keep ${leftOut.join(', ')} for it, set them in ${home}/config.json.`] : []),
  ];
  return { json, text: client === 'codex' ? toml : JSON.stringify(json, null, 2), notes };
}
