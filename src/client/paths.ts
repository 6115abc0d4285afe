import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { isOnHost, withoutClientPrefix } from '../base/client-paths.ts';
import { causeOf, SurfError } from '../base/errors.ts';

/** In place of a file's name, stdin or stdout. */
export const STANDARD_STREAM = '-';
const OWN_STREAM = /^\/(dev\/(std|fd\/)|proc\/self\/)/;

export interface PathField {
  field: string;
  /** One value may be several paths, parted by commas. */
  hasCommas?: boolean;
}

/**
 * Makes the paths in these fields absolute, since the engine does not share the caller's folder. A closing slash stays,
 * because it says that a folder is meant. A value that is no path is left for the engine to refuse. With
 * `hasSides`, a path may be written `local:…`, or `remote:/…`, which stays as it is.
 */
export function withAbsolutePaths<Input extends object>(
  input: Input,
  fields: PathField[],
  folder: string,
  { keepsDash = false, hasSides = false } = {},
): Input {
  const absolute = (path: unknown): unknown =>
    typeof path !== 'string' || path === '' || (keepsDash && path === STANDARD_STREAM) || (hasSides && isOnHost(path))
      ? path
      : resolve(folder, hasSides ? withoutClientPrefix(path) : path) + (path.endsWith(sep) ? sep : '');
  const isCommaList = (value: unknown): value is string =>
    typeof value === 'string' && value.includes(',') && !isOnHost(value) && !existsSync(resolve(folder, value));
  const resolved = { ...input } as Record<string, unknown>;
  for (const { field, hasCommas } of fields) {
    const given = resolved[field];
    const paths = [given].flat().flatMap((one) => (hasCommas && isCommaList(one) ? one.split(',') : [one]));
    if (given) resolved[field] = Array.isArray(given) || hasCommas ? paths.map(absolute) : absolute(given);
  }
  return resolved as Input;
}

function checkFolder(path: string): void {
  let nearest = path;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  accessSync(`${nearest}/`, constants.W_OK | constants.X_OK);
  // `access` tells root that it may write there, which it cannot.
  if (/^\/(proc|sys)(\/|$)/.test(nearest)) throw new Error('no file can be made there');
}

function checkFile(path: string): void {
  if (path === '/dev/null') return;
  const existing = statSync(path, { throwIfNoEntry: false });
  if (path.endsWith('/') || existing?.isDirectory()) throw new Error('it is a folder');
  if (existing && !existing.isFile()) throw new Error('it is not a regular file');
  if (existing) accessSync(path, constants.W_OK);
  checkFolder(dirname(path));
}

/** Refuses an output now, rather than when its answer comes. The engine makes any missing folders when it writes. */
export function assertWritable(path: string, kind: 'file' | 'folder'): void {
  if (isOnHost(path)) return;
  try {
    if (path === STANDARD_STREAM || OWN_STREAM.test(path))
      throw new Error("the engine writes it, and does not have this command's streams");
    if (kind === 'file') checkFile(path);
    else checkFolder(path);
  } catch (error) {
    throw new SurfError('output_unwritable', `${path} cannot be written: ${causeOf(error)}.`, {
      cause: error,
      hint: `Name a ${kind} that you can write, then run the command again.`,
    });
  }
}

type Outputs = Partial<Record<'output' | 'output_image' | 'output_zip' | 'output_dir' | 'download_dir', string>>;

/** Checks every file and folder that a round is asked to write. */
export function assertOutputs(flags: Outputs): void {
  for (const file of [flags.output, flags.output_image, flags.output_zip]) if (file) assertWritable(file, 'file');
  for (const folder of [flags.output_dir, flags.download_dir]) if (folder) assertWritable(folder, 'folder');
}
