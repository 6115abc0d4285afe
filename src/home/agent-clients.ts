import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { SurfError } from '../base/errors.ts';
import { findProgram } from './programs.ts';

/** A coding agent that surf can set itself up in. */
export interface AgentClient {
  name: 'claude' | 'codex' | 'cursor';
  title: string;
  programs: string[];
  /** The folder of the user's settings, which has `skills` in it. */
  folder: string;
  /** The file that lists the user's MCP servers. */
  mcpFile: string;
}

/** The clients, with their files where their own variables put them. */
export function agentClients(): AgentClient[] {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  const claude = resolve(CLAUDE_CONFIG_DIR || join(homedir(), '.claude'));
  const codex = resolve(CODEX_HOME || join(homedir(), '.codex'));
  const cursor = join(homedir(), '.cursor');
  // Claude Code goes on using the file of its early versions, where there is one.
  const earlyFile = join(claude, '.config.json');
  const claudeFile = existsSync(earlyFile) ? earlyFile : resolve(CLAUDE_CONFIG_DIR || homedir(), '.claude.json');
  return [
    { name: 'claude', title: 'Claude Code', programs: ['claude'], folder: claude, mcpFile: claudeFile },
    { name: 'codex', title: 'Codex', programs: ['codex'], folder: codex, mcpFile: join(codex, 'config.toml') },
    {
      name: 'cursor',
      title: 'Cursor',
      programs: ['cursor', 'cursor-agent'],
      folder: cursor,
      mcpFile: join(cursor, 'mcp.json'),
    },
  ];
}

const isInstalled = ({ folder, mcpFile, programs }: AgentClient): boolean =>
  existsSync(folder) || existsSync(mcpFile) || !!findProgram(...programs);

/** The named client or, with no name, each that is installed. `hint` says what to do if that is none. */
export function chooseAgentClients(name: string | undefined, hint: string): AgentClient[] {
  const chosen = agentClients().filter((client) => (name ? client.name === name : isInstalled(client)));
  if (chosen.length > 0) return chosen;
  const message = name
    ? `surf sets itself up in claude, codex and cursor, but not in ${name}.`
    : 'None of Claude Code, Codex and Cursor was found.';
  throw new SurfError('bad_usage', message, { hint });
}
