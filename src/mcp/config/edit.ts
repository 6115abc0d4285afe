import { isDeepStrictEqual } from 'node:util';
import type { Fields } from '../tool.ts';
import { isTable, withValue, type ConfigFormat } from './format.ts';

/** The keys of an entry that say how to reach the server. Those of the other transport must go. */
const TRANSPORT_KEYS = ['type', 'command', 'args', 'env', 'url', 'headers', 'http_headers'];
const STDIO_ONLY_KEYS = ['cwd', 'env_vars', 'envFile'];
const HTTP_ONLY_KEYS = ['bearer_token_env_var', 'env_http_headers'];

type Change = [path: string[], value: unknown];

/** The changes that bring an entry up to date. What the user has added, such as a variable or a longer limit, stays. */
function changesTo(old: Fields, entry: Fields): Change[] {
  const isStdio = 'command' in entry;
  const stale = [...TRANSPORT_KEYS, ...(isStdio ? HTTP_ONLY_KEYS : STDIO_ONLY_KEYS)].filter(
    (key) => key in old && !(key in entry) && !(isStdio && old[key] === 'stdio'),
  );
  const updates = Object.entries(entry).flatMap(([key, value]): Change[] => {
    const was = old[key];
    if (typeof value === 'number' && typeof was === 'number' && was > value) return [];
    if (!isTable(value) || !isTable(was)) return isDeepStrictEqual(was, value) ? [] : [[[key], value]];
    return Object.entries(value).flatMap(([name, one]): Change[] => (was[name] === one ? [] : [[[key, name], one]]));
  });
  return [...stale.map((key): Change => [[key], undefined]), ...updates];
}

/** Settings as plain data in which no list of servers and an empty one are the same. */
const comparable = (settings: unknown, serversKey: string): unknown =>
  structuredClone({ ...(settings as Fields), [serversKey]: (settings as Fields)[serversKey] ?? {} });

/**
 * A client's settings with surf's entry added or updated or, if `entry` is undefined, removed. It throws an `Error` that
 * says why if the text does not parse.
 */
export function withEntry(text: string, format: ConfigFormat, serversKey: string, entry: Fields | undefined): string {
  const settings = format.read(text);
  const servers = settings[serversKey] ?? {};
  if (!isTable(servers)) throw new Error(`${serversKey} must list the servers by name`);
  if (!entry && !('surf' in servers)) return text;

  const changes: Change[] = entry && isTable(servers.surf) ? changesTo(servers.surf, entry) : [[[], entry]];
  let [edited, expected]: [string, unknown] = [text, settings];
  for (const [inEntry, value] of changes) {
    const path = [serversKey, 'surf', ...inEntry];
    edited = format.set(edited, path, value);
    expected = withValue(expected, path, value);
  }
  if (!isDeepStrictEqual(comparable(format.read(edited), serversKey), comparable(expected, serversKey)))
    throw new Error("surf's entry cannot be edited without changing something else");
  return edited;
}
