import { join, relative } from 'node:path';
import { failureOf, SurfError } from '../../base/errors.ts';
import { inMegabytes, MAX_CONTEXT_BYTES, MAX_CONTEXT_FILE_BYTES } from '../../base/limits.ts';
import { isAllowed } from '../../base/secrets/check.ts';
import { isSecretName } from '../../base/secrets/names.ts';
import type { ContextManifest, ContextOptions, Skipped } from '../../contract/rounds/context.ts';
import { readChange, type ChangedFile } from '../git/change.ts';
import { Repository } from '../git/repository.ts';
import { excluder, globLikeNames } from './globs.ts';
import { scannedSource, sourceOf, type Source } from './read.ts';
import { Refusals } from './refusals.ts';

/** What `--diff` or `--staged` adds to the context. */
export interface PackedChange {
  patch: Source;
  /** The edited files, whole, by their paths from the folder that `--files` starts in. */
  files: Map<string, Source>;
  skipped: Skipped[];
  summary: NonNullable<ContextManifest['change']>;
}

interface Parts {
  patch?: Source;
  whole?: Source;
  skip?: Skipped['reason'];
}

/** What is sent of one file. Its patch is scanned as the file is, since a removed line may hold a secret. */
async function partsOf(file: ChangedFile, top: string, options: ContextOptions): Promise<Parts> {
  const { path, oldPath, isBinary } = file;
  const mayBeSecret = isAllowed(join(top, path), options);
  const secretName = [path, oldPath].find(isSecretName);
  if (secretName && !mayBeSecret) {
    // As when a folder is packed, a hidden file is passed over and any other is refused.
    if (/(^|\/)\./.test(secretName)) return { skip: 'secret_name' };
    throw new SurfError('sensitive_blocked', `${secretName} has the name of a secret.`);
  }
  const patch = await scannedSource(`The diff of ${path}`, file.patch, mayBeSecret);
  if (secretName) patch.sensitive = 'secret_name';
  const bytes = file.readWhole?.();
  if (!bytes) return { patch, skip: isBinary ? 'binary' : undefined };
  if (bytes.length > (options.max_file_size ?? MAX_CONTEXT_FILE_BYTES)) return { patch, skip: 'large' };
  return { patch, whole: await scannedSource(path, bytes, mayBeSecret) };
}

/** Packs a change: its patch, and each edited file whole. The exclusions of `--files` apply to it. */
export async function packChange(options: ContextOptions, root: string): Promise<PackedChange> {
  const repository = new Repository(root);
  const { top, folder } = repository;
  const fromFolder = (path: string): string => relative(folder, join(top, path));
  const exclusions = (options.files ?? []).flatMap((glob) => (glob.startsWith('!') ? glob.slice(1) : []));
  const isExcluded = excluder(folder, exclusions, globLikeNames([]));
  const { title, files } = readChange(repository, options, (path) => isExcluded(fromFolder(path)));

  const refusals = new Refusals(folder);
  const all: (Parts & { path: string })[] = [];
  let total = 0;
  for (const file of files) {
    const parts = await partsOf(file, top, options).catch((error: unknown): Parts => {
      const { code, message } = failureOf(error);
      refusals.add(code, fromFolder(file.path), message);
      return {};
    });
    all.push({ ...parts, path: file.path });
    if ((total += (parts.patch?.bytes ?? 0) + (parts.whole?.bytes ?? 0)) > MAX_CONTEXT_BYTES)
      throw new SurfError(
        'context_too_large',
        `With ${file.path} the change passes ${inMegabytes(MAX_CONTEXT_BYTES)}.`,
        {
          hint: "Leave some of it out with: --files '!GLOB'",
        },
      );
  }
  refusals.throwIfAny();

  const patches = all.flatMap(({ patch }) => patch ?? []);
  if (patches.length === 0) {
    const only = all.length > 0 ? ` but in secret files: ${all.map(({ path }) => path).join(', ')}` : '';
    throw new SurfError('no_change', `In ${top} there is no change (${title})${only}. Nothing was sent.`);
  }
  const sensitive = patches.find((patch) => patch.sensitive)?.sensitive ?? null;
  return {
    patch: { ...sourceOf(title, Buffer.concat(patches.map(({ utf8 }) => utf8))), sensitive },
    files: new Map(all.flatMap(({ path, whole }) => (whole ? [[fromFolder(path), whole]] : []))),
    skipped: all.flatMap(({ path, skip }) => (skip ? { path, reason: skip } : [])),
    summary: { title, paths: [...new Set(all.flatMap(({ path, patch }) => (patch ? path : [])))] },
  };
}
