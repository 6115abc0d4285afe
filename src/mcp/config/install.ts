import { isUtf8 } from 'node:buffer';
import { access, constants, mkdir, readFile, readlink, realpath, stat } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import lockfile from 'proper-lockfile';
import { causeOf, errnoOf, failureOf, SurfError, type Failure } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files.ts';
import type { CommandContext } from '../../client/caller.ts';
import { chooseAgentClients, type AgentClient } from '../../home/agent-clients.ts';
import type { Fields } from '../tool.ts';
import { withEntry } from './edit.ts';
import { endpointOf, entryOf, notesOn, serversKeyOf, type McpInput, type McpReport } from './entry.ts';
import { json } from './json.ts';
import { toml } from './toml.ts';

const BOM = '\uFEFF';
const PRIVATE_MODE = 0o600;
/** Longer in all than the 10 s after which a dead program's lock is taken over. */
const LOCK_RETRIES = { retries: 30, minTimeout: 20, maxTimeout: 500 };

const wordings = {
  installed: 'set up in',
  unchanged: 'already set up in',
  removed: 'removed from',
  absent: 'not set up in',
  failed: 'could not change',
};
type Status = keyof typeof wordings;

/** A file's text, BOM and line endings included. One that does not exist is empty. */
async function readExactly(file: string): Promise<string> {
  const bytes = await readFile(file).catch((error: unknown) => {
    if (errnoOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw error;
  });
  if (!isUtf8(bytes)) throw new Error('it is not saved as UTF-8');
  return bytes.toString();
}

/** The file that `file` is or links to, even if that does not exist yet. */
async function targetOf(file: string): Promise<string> {
  const link = await readlink(file).catch(() => undefined);
  return link === undefined ? file : targetOf(resolve(await realpath(dirname(file)), link));
}

/** Writes settings through any link, and keeps their mode. A new file, or one that gets the token, is private. */
async function writeSettings(file: string, text: string, hasToken: boolean): Promise<void> {
  const target = await targetOf(file);
  const existing = await stat(target).catch(() => undefined);
  // An atomic write would replace even a file that its owner has made read-only.
  if (existing) await access(target, constants.W_OK);
  await writeAtomically(target, text, existing && !hasToken ? existing.mode : PRIVATE_MODE);
}

/** A client's settings with the entry, or without it. Undefined if they are so already. */
async function edited({ name, mcpFile: file }: AgentClient, entry: Fields | undefined): Promise<string | undefined> {
  try {
    const text = await readExactly(file);
    const bom = text.startsWith(BOM) ? BOM : '';
    const wanted = bom + withEntry(text.slice(bom.length), name === 'codex' ? toml : json, serversKeyOf(name), entry);
    return wanted === text ? undefined : wanted;
  } catch (error) {
    throw new SurfError('file_damaged', `${file} cannot be edited: ${causeOf(error).replace(/\.$/, '')}.`, {
      details: { file },
      hint: `It has been left as it was. Correct it and run this again, or edit it by hand with: surf mcp config ${name}`,
    });
  }
}

/** Edits a file under the lock `FILE.lock`, which a running Claude Code takes for its own changes, so that none is lost. */
async function changeUnderLock(client: AgentClient, entry: Fields | undefined): Promise<void> {
  const file = client.mcpFile;
  await mkdir(dirname(file), { recursive: true });
  const unlock = await lockfile.lock(file, { realpath: false, retries: LOCK_RETRIES });
  try {
    const text = await edited(client, entry);
    if (text !== undefined) await writeSettings(file, text, !!entry && 'url' in entry);
  } finally {
    await unlock();
  }
}

async function change(client: AgentClient, entry: Fields | undefined): Promise<Status> {
  const { name, mcpFile: file } = client;
  if ((await edited(client, entry)) === undefined) return entry ? 'unchanged' : 'absent';
  await changeUnderLock(client, entry).catch((error: unknown) => {
    if (error instanceof SurfError) throw error;
    throw new SurfError('output_unwritable', `${file} cannot be written: ${causeOf(error)}.`, {
      details: { file },
      hint: `Make it writable and run this again, or edit it by hand with: surf mcp config ${name}`,
    });
  });
  return entry ? 'installed' : 'removed';
}

/** `mcp install` and `mcp uninstall`. A client whose file cannot be changed does not stop the others. */
export async function installOrUninstall(input: McpInput, context: CommandContext): Promise<McpReport> {
  const hint = `Name one (surf mcp ${input.action} codex), or print any client's entry with: surf mcp config CLIENT`;
  const chosen = chooseAgentClients(input.client, hint);
  const endpoint = input.action === 'install' ? await endpointOf(input, context) : undefined;
  const clients: { client: string; file: string; status: Status; error?: Failure }[] = [];
  for (const one of chosen) {
    const outcome = await change(one, endpoint && entryOf(one.name, endpoint, input)).then(
      (status) => ({ status }),
      (error: unknown) => ({ status: 'failed' as const, error: failureOf(error) }),
    );
    clients.push({ client: one.name, file: one.mcpFile, ...outcome });
  }

  const text = clients.map(({ file, status }, index) => `${chosen[index]!.title}: ${wordings[status]} ${file}`);
  const [error, ...otherErrors] = clients.flatMap((one) => one.error ?? []);
  const names = chosen.map(({ name }) => name);
  const notes = clients.some(({ status }) => status === 'installed')
    ? ['Restart a client that is running, so that it loads surf.', ...notesOn(names, input, context.client.paths.home)]
    : [];
  return {
    json: { clients },
    text: text.join('\n'),
    notes: [...notes, ...otherErrors.map((one) => one.message)],
    error,
  };
}
