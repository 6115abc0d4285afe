import { isOnHost } from '../base/client-paths.ts';
import { SurfError } from '../base/errors.ts';
import { readablePath } from '../client/prepare.ts';
import { homeOnlyConfiguration, loadConfiguration, type Configuration } from '../home/settings.ts';
import { entryNamed } from './catalogue.ts';
import type { Invocation } from './invocation.ts';
import type { Parsed } from './parse-arguments.ts';

const FLAG = /^--(remote(?:-credential|-tls|-tls-ca|-tls-server-name)?)(?:=(.*))?$/s;

/**
 * Takes `--remote` and its companions out of the arguments, since any command may have them, and sets their variables.
 * `--remote-tls-ca` is SURF_REMOTE_TLS_CA, and so on.
 */
export function takeRemoteFlags(args: string[], environment = process.env): string[] {
  const rest: string[] = [];
  const given = new Set<string>();
  for (let index = 0; index < args.length; index++) {
    if (args[index] === '--') return [...rest, ...args.slice(index)];
    const [, name, attached] = FLAG.exec(args[index]!) ?? [];
    if (!name) {
      rest.push(args[index]!);
      continue;
    }
    const value = attached ?? (name === 'remote-tls' ? '1' : args[++index]);
    if (!value?.trim() || value.startsWith('--')) throw new SurfError('bad_usage', `--${name} needs a value.`);
    if (given.has(name)) throw new SurfError('bad_usage', `--${name} is given twice.`);
    given.add(name);
    environment[`SURF_${name.toUpperCase().replaceAll('-', '_')}`] = value;
  }
  return rest;
}

/** The configuration for a command. One that ignores the settings must still not mistake this engine for a remote one. */
export async function configurationFor({ entry }: Parsed, hasRemoteFlags: boolean): Promise<Configuration> {
  const mustLoad = !entry.ignoresSettings || hasRemoteFlags || !!process.env.SURF_REMOTE;
  const loaded = await (mustLoad ? loadConfiguration() : loadConfiguration().catch(() => undefined));
  if (hasRemoteFlags && !loaded?.settings.remote)
    throw new SurfError('bad_usage', 'The flags that start with --remote need --remote HOST:PORT, or SURF_REMOTE.');
  return loaded && (!entry.ignoresSettings || loaded.settings.remote) ? loaded : homeOnlyConfiguration();
}

/** The fields of the engine's commands whose files the command line reads itself. */
const isReadHere = (command: string, field: string): boolean =>
  field === 'input' || field === 'batch' || (command === 'do' && field === 'file');

/** The input, with a copy in place of each file of the host's that this process is to read. */
export async function withHostFilesCopied({ entry, input }: Parsed, invocation: Invocation): Promise<Parsed['input']> {
  const copied = { ...input };
  for (const { field, isPath, isRead } of [...entry.positionals, ...entry.flags]) {
    const path = isPath ? [input[field]].flat().find(isOnHost) : undefined;
    if (!path) continue;
    if (!invocation.client.isRemote)
      throw new SurfError('bad_usage', `${path} is a path on a remote engine's machine, and there is no --remote.`);
    if (input[field] === path && (isReadHere(entry.name, field) || (entry.runsIn === 'caller' && isRead)))
      copied[field] = await readablePath(path, invocation);
    else if (entryNamed([entry.name])?.isOurs && entry.runsIn === 'caller')
      throw new SurfError('bad_usage', `${entry.name} runs on this machine, so it cannot use ${path}.`);
  }
  return copied;
}
