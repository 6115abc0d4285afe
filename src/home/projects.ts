import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { parseDocument, type Document } from 'yaml';
import { z } from 'zod';
import { SurfError } from '../base/errors.ts';
import { PROJECT_NAME } from '../contract/tabs/fields.ts';
import { FOLDER_MAP } from '../contract/tabs/folder-map.ts';
import { readValidated, readText } from '../base/json-file.ts';
import { writeAtomically } from '../base/files.ts';
import type { Paths } from './paths.ts';

/** The browser-oracle tool shares the bindings and the folders' maps, so unknown keys are kept. */
const bindingFolders = ({ projects }: Paths): string[] => [projects, join(homedir(), '.pi', 'webgpt-projects')];

const bindingSchema = z.looseObject({
  tab_id: z.union([z.int().positive(), z.string().regex(/^\s*[1-9]\d{0,14}\s*$/)], 'expected the number of a tab'),
  conversation_url: z
    .string()
    .trim()
    .refine((url) => url === '' || /^https?:/.test(URL.parse(url)?.protocol ?? ''), 'expected an address')
    .nullish(),
});

const name = z.string().trim().regex(PROJECT_NAME, "expected a project's name");
const folderMapSchema = z.object({
  webgpt: z.object({ default: name.nullish(), by_relative_path: z.record(z.string(), name).nullish() }).nullish(),
});

export interface Binding {
  tabId: number;
  url: string | null;
}

/** The path of a project's binding, or of where a new one would go. */
export function bindingFile(paths: Paths, project: string): string {
  const files = bindingFolders(paths).map((folder) => join(folder, `${project}.json`));
  return files.find((file) => existsSync(file)) ?? files[0]!;
}

export function projectNames(paths: Paths): string[] {
  const files = bindingFolders(paths).flatMap((folder) => (existsSync(folder) ? readdirSync(folder) : []));
  return [...new Set(files.flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []))].toSorted();
}

export function readBinding(file: string): Binding | undefined {
  const stored = readValidated(file, bindingSchema);
  return stored && { tabId: Number(stored.tab_id), url: stored.conversation_url || null };
}

export async function writeBinding(file: string, { tabId, url }: Binding): Promise<void> {
  const stored = readValidated(file, z.looseObject({})) ?? { name: basename(file, '.json'), backend: 'webgpt' };
  await writeAtomically(
    file,
    `${JSON.stringify({ ...stored, tab_id: String(tabId), conversation_url: url }, null, 2)}\n`,
  );
}

/** Parses YAML with every scalar as text, so that a project called 2024 or `no` keeps its name. */
function parseYaml(text: string): Document {
  const document = parseDocument(text, { schema: 'failsafe', customTags: ['null'] });
  if (document.errors[0]) throw new Error(document.errors[0].message.split(':\n')[0]);
  return document;
}

const readFolderMap = (file: string) => readValidated(file, folderMapSchema, (text) => parseYaml(text).toJS() ?? {});

function realFolder(folder: string): string {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync(folder);
  throw new SurfError('input_unreadable', `${folder} is not a folder.`);
}

/** The project of a folder. The nearest map decides, by its longest path that contains the folder. */
export function projectOf(folder: string): string | undefined {
  const start = realFolder(folder);
  for (let root = start, below = ''; root !== below; [root, below] = [dirname(root), root]) {
    const map = readFolderMap(join(root, FOLDER_MAP));
    if (!map) continue;
    const [longest] = Object.entries(map.webgpt?.by_relative_path ?? {})
      .map(([path, project]) => ({ path: join(root, path.replaceAll('\\', '/')), project }))
      .filter(({ path }) => !/^\.\.(\/|$)/.test(relative(path, start)))
      .toSorted((one, other) => other.path.length - one.path.length);
    return longest?.project ?? map.webgpt?.default ?? undefined;
  }
  return undefined;
}

/**
 * Checks the map now and returns a function that writes it, so that a damaged map stops a command before any change.
 */
export function planMapping(folder: string, project: string): () => Promise<void> {
  const file = join(realFolder(folder), FOLDER_MAP);
  const map = readFolderMap(file);
  const document = parseYaml(map ? readText(file) : 'version: 1\n');
  if (map?.webgpt) document.setIn(['webgpt', 'default'], project);
  else document.set('webgpt', { default: project });
  return () => writeAtomically(file, String(document));
}
