import { readdir, stat } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { lookup, mimes } from 'mrmime';
import type { ElementHandle } from 'playwright-core';
import { causeOf, SurfError } from '../../src/base/errors.ts';
import { inMegabytes, MAX_FILE_BYTES } from '../../src/base/limits.ts';
import { assertNoSecrets } from '../../src/base/secrets/check.ts';
import { MAX_FOLDER_FILES } from '../../src/contract/page/input.ts';
import { readBytes } from './files.ts';

/** The files to give to a page. In a folder, each one's name is its path from the folder's own name on. */
export interface Upload {
  isFolder: boolean;
  files: { name: string; mimeType: string; buffer: Buffer }[];
}

const isFolderAt = async (path: string): Promise<boolean> => !!(await stat(path).catch(() => {}))?.isDirectory();

/** Adds the regular files under a folder to `found`. Links are left out, since they can lead anywhere. */
async function listFiles(folder: string, found: string[] = []): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw new SurfError('input_unreadable', `${folder} cannot be read: ${causeOf(error)}.`, { cause: error });
  });
  for (const entry of entries) {
    if (entry.isDirectory()) await listFiles(join(folder, entry.name), found);
    else if (entry.isFile() && found.push(join(folder, entry.name)) > MAX_FOLDER_FILES)
      throw new SurfError('bad_usage', `The folder has more than ${MAX_FOLDER_FILES} files.`, {
        hint: 'Give a smaller folder.',
      });
  }
  return found;
}

/** Reads the given files, or those of one folder, unless one is a secret. */
export async function readUpload(given: string[], allow_sensitive: boolean): Promise<Upload> {
  const isFolder = (await Promise.all(given.map(isFolderAt))).includes(true);
  if (isFolder && given.length > 1) throw new SurfError('bad_usage', 'Give either files, or one folder.');
  const paths = isFolder ? await listFiles(given[0]!) : given;
  if (paths.length === 0)
    throw new SurfError('input_unreadable', `${given[0]} has no files.`, { hint: 'Give a folder that has some.' });
  await assertNoSecrets({ file: paths, allow_sensitive });
  const files: Upload['files'] = [];
  let bytes = 0;
  for (const path of paths) {
    const buffer = await readBytes(path);
    if ((bytes += buffer.length) >= MAX_FILE_BYTES)
      throw new SurfError('bad_usage', `The files must come to less than ${inMegabytes(MAX_FILE_BYTES)}.`);
    const name = isFolder ? relative(dirname(given[0]!), path).replaceAll(sep, '/') : basename(path);
    // Playwright looks up a missing type in a longer list, which has the office formats.
    files.push({ name, mimeType: lookup(path) ?? '', buffer });
  }
  return { isFolder, files };
}

/** Whether a file chooser would offer a file, given its input's `accept`. When a type is unknown to us, it may. */
function isAccepted(name: string, accept: string): boolean {
  const type = lookup(name);
  const matches = (kind: string): boolean => {
    if (kind.startsWith('.')) return name.toLowerCase().endsWith(kind);
    if (!type || type === kind) return true;
    return /^(audio|image|text|video)\/\*$/.test(kind)
      ? type.startsWith(kind.slice(0, -1))
      : !Object.values(mimes).includes(kind);
  };
  const kinds = accept.toLowerCase().match(/[^\s,]+/g);
  return !kinds || kinds.some(matches);
}

/**
 * Runs in the page, and gives a folder's files to an input. A file's real name is its path, which is what a form sends
 * for a file from a folder, while scripts see the name and the path apart.
 */
function setFolder(input: HTMLInputElement, files: { path: string; type: string; base64: string }[]): void {
  const transfer = new DataTransfer();
  for (const { path, type, base64 } of files) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    const names = { name: { value: path.split('/').at(-1) }, webkitRelativePath: { value: path } };
    transfer.items.add(Object.defineProperties(new File([bytes], path, { type }), names));
  }
  input.files = transfer.files;
  input.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  input.dispatchEvent(new Event('change', { bubbles: true }));
}

/** Gives an upload to a file input, if its file chooser would let a person choose that. `what` names the field. */
export async function giveUpload(
  input: ElementHandle,
  what: string,
  { isFolder, files }: Upload,
  ignoresAccept: boolean,
): Promise<void> {
  const refusal = (why: string, hint: string): SurfError =>
    new SurfError('element_unusable', `${what} ${why}.`, { hint });
  const { takesFolder, multiple, accept } = await input.evaluate((field: HTMLInputElement) => ({
    takesFolder: field.webkitdirectory,
    multiple: field.multiple,
    accept: field.accept,
  }));
  if (takesFolder && !isFolder)
    throw refusal('takes a folder, not a file', 'Give the folder: surf upload ELEMENT FOLDER');
  if (isFolder && !takesFolder)
    throw refusal('takes files, not a folder', 'Name the files, or pack the folder in one.');
  if (isFolder) {
    const sent = files.map(({ name, mimeType, buffer }) => ({
      path: name,
      type: mimeType,
      base64: buffer.toString('base64'),
    }));
    // Paths are of no use: the browser may be on another machine, and an extension may not read files.
    return input.evaluate(setFolder, sent);
  }
  if (files.length > 1 && !multiple) throw refusal('takes one file', 'Give one of them.');
  const refused = !ignoresAccept && files.find(({ name }) => !isAccepted(name, accept));
  if (refused)
    throw refusal(`takes ${accept.slice(0, 200)}, not ${refused.name}`, 'Give such a file, or add --ignore-accept.');
  await input.setInputFiles(files);
}
