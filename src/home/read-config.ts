import { statSync } from 'node:fs';
import { join } from 'node:path';
import { causeOf, errnoOf, SurfError } from '../base/errors.ts';
import type { Setting } from './setting-types.ts';

/**
 * Whether the home has a config.json. One that cannot be seen counts as absent: a sandbox may hide the home and still
 * allow the socket.
 */
function hasConfigFile(home: string): boolean {
  try {
    // With `throwIfNoEntry: false`, Node 26 would hide ENOTDIR too.
    statSync(join(home, 'config.json'));
    return true;
  } catch (error) {
    if (errnoOf(error) !== 'ENOTDIR') return false;
    throw new SurfError('bad_setting', `SURF_HOME must be a folder, but ${home} is a file, or lies under one.`);
  }
}

/** The values in the home's config.json, as text. It may have only these `settings`. */
export async function readConfigFile(home: string, settings: Setting<unknown>[]): Promise<Record<string, string>> {
  if (!hasConfigFile(home)) return {};
  const file = join(home, 'config.json');
  const { readJsonObject } = await import('../base/json-file.ts');
  const refuse = (why: string): SurfError => new SurfError('bad_setting', `${file}: ${why}`);
  let parsed: object;
  try {
    parsed = readJsonObject(file);
  } catch (error) {
    if (errnoOf(error) === 'EACCES' || errnoOf(error) === 'EPERM')
      throw new SurfError('sandboxed', `Access to ${file} is denied.`, { details: { path: file } });
    throw refuse(causeOf(error));
  }
  const known = settings.flatMap(({ variable, alias }) => [variable, alias]);
  const entries = Object.entries(parsed).map(([name, value]): [string, string] => {
    if (!known.includes(name))
      throw refuse(`"${name}" is not a setting. Its keys are the variables' names, such as "SURF_CDP_URL".`);
    if (typeof value === 'object' && value !== null) throw refuse(`${name} must be a single value.`);
    return [name, String(value ?? '')];
  });
  return Object.fromEntries(entries);
}
