import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { causeOf, SurfError } from '../../base/errors.ts';
import type { PatchedFile } from '../../contract/rounds/apply.ts';
import { applyHunks, isApplied, type Applied } from './hunks.ts';
import { badPatch, type FilePatch, type Hunk } from './parse.ts';

export interface FileState {
  text: string;
  /** Undefined for a new file, which gets the usual permissions. */
  mode?: number;
}

/** One file to write or remove. Its path starts at the top of the repository. */
export interface Write {
  path: string;
  before: FileState | null;
  after: FileState | null;
}

export interface Plan {
  writes: Write[];
  files: PatchedFile[];
}

const unsafe = (path: string, why: string): SurfError =>
  new SurfError('patch_unsafe', `The patch names ${JSON.stringify(path)}, which ${why}. Nothing was changed.`);

/** A patch's path as one from the top of the repository, if it stays inside and passes no link. */
function safePath(given: string, top: string, base: string): string {
  const path = relative(top, isAbsolute(given) ? given : join(base, given));
  const names = path.split('/');
  if (/\p{Cc}/u.test(given) || given.endsWith('/') || path === '') throw unsafe(given, "is no file's name");
  if (given.split('/').includes('..') || names[0] === '..') throw unsafe(given, 'may lead out of the repository');
  if (names.some((name) => name.toLowerCase() === '.git')) throw unsafe(given, "is git's own");
  for (let depth = 1; depth <= names.length; depth++) {
    const stats = lstatSync(join(top, ...names.slice(0, depth)), { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) throw unsafe(given, 'is or passes a symbolic link');
    if (stats && !(depth < names.length ? stats.isDirectory() : stats.isFile()))
      throw unsafe(given, 'cannot be a regular file');
  }
  return path;
}

export function readState(top: string, path: string): FileState | null {
  const file = join(top, path);
  if (!existsSync(file)) return null;
  let bytes: Buffer;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw new SurfError('input_unreadable', `${path} cannot be read: ${causeOf(error)}.`, { cause: error });
  }
  if (!isUtf8(bytes)) throw new SurfError('input_not_text', `${path} is not UTF-8 text. Nothing was changed.`);
  return { text: bytes.toString(), mode: lstatSync(file).mode & 0o7777 };
}

/** The patches with safe paths, one for each file. */
function byFile(patches: FilePatch[], top: string, base: string): FilePatch[] {
  const files = new Map<string, FilePatch>();
  for (const patch of patches) {
    const [given, to] = [patch.from, patch.to].map((path) => (path === null ? null : safePath(path, top, base))) as [
      string | null,
      string | null,
    ];
    // `diff -u old new` names one file twice, and a hunk from line 0 of no file makes one.
    const isNew = to && !existsSync(join(top, to)) && patch.hunks[0]?.oldStart === 0 && !patch.isRename;
    const from = isNew ? null : given && to && !patch.isRename ? to : given;
    const key = JSON.stringify([from, to]);
    const earlier = files.get(key);
    files.set(key, { ...earlier, ...patch, from, to, hunks: [...(earlier?.hunks ?? []), ...patch.hunks] });
  }
  const named = [...files.values()].flatMap(({ from, to }) => [...new Set([from, to])].filter((path) => path !== null));
  const twice = named.find((path, at) => named.indexOf(path) < at);
  if (twice)
    throw badPatch(`The answer does two different things to ${twice}.`, 'Apply one block at a time: --block N');
  return [...files.values()];
}

/** In a new file an empty line can only be an added one that has lost its mark. */
const asAddition = (hunk: Hunk): Hunk => ({
  ...hunk,
  lines: hunk.lines.map((line) => (line.mark === '?' && line.text === '' ? { ...line, mark: '+' } : line)),
});

function modeAfter(mode: number | undefined, isExecutable: boolean | undefined): number | undefined {
  if (isExecutable === undefined) return mode;
  if (mode === undefined) return isExecutable ? 0o755 : undefined;
  // Whoever may read it may run it.
  return isExecutable ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
}

function planFile({ from, to, hunks, isExecutable }: FilePatch, top: string): Plan | Applied {
  const path = (to ?? from)!;
  const [before, target] = [from && readState(top, from), to && to !== from && readState(top, to)];
  if (from && !before) {
    // Its path may as well be wrong.
    if (!to || target) return 'maybeApplied';
    throw badPatch(
      `The patch changes ${from}, and ${top} has no such file.`,
      'If its paths start in another folder, name that with: --directory DIR',
    );
  }
  const old = before || null;
  const patched = applyHunks(old?.text ?? '', from ? hunks : hunks.map(asAddition), path);
  if (isApplied(patched) && from !== to) throw badPatch(`The patch of ${from} seems to be applied in part already.`);
  if (isApplied(patched)) return modeAfter(old!.mode, isExecutable) === old!.mode ? patched : 'maybeApplied';
  const { text, added, removed } = patched;
  if (target && !from && target.text === text) return 'applied';
  if (target) throw badPatch(`The patch makes ${path}, which exists already.`);
  if (!to && text.trim()) throw badPatch(`The patch deletes ${path}, but does not show all of its lines.`);
  if (from === to && hunks.length === 0 && isExecutable === undefined)
    throw badPatch(`The patch of ${path} has no changed lines.`);
  const after = to ? { text, mode: modeAfter(old?.mode, isExecutable) } : null;
  if (from === to && text === old!.text && after!.mode === old!.mode)
    return hunks.length > 0 ? 'maybeApplied' : 'applied';

  const isMoved = !!from && !!to && from !== to;
  const change = isMoved ? 'renamed' : !from ? 'added' : to ? 'modified' : 'deleted';
  return {
    writes: isMoved
      ? [
          { path, before: null, after },
          { path: from, before: old, after: null },
        ]
      : [{ path, before: old, after }],
    files: [{ path, change, ...(isMoved && { from }), added, removed }],
  };
}

/**
 * Works out every file as the patch would leave it, and writes none. `base` is where the patch's paths start, and
 * `wasApplied` whether surf has applied it here before.
 */
export function planPatch(patches: FilePatch[], top: string, base: string, wasApplied: boolean): Plan {
  if (patches.some(({ from, to }) => !from && !to)) throw badPatch('A part of the patch names no file.');
  const files = byFile(patches, top, base);
  const plans = files.map((file) => planFile(file, top));
  const open = plans.filter((plan): plan is Plan => !isApplied(plan));
  const doubtful = files[plans.indexOf('maybeApplied')];
  if (open.length === 0 && doubtful && !wasApplied)
    throw badPatch(
      `The patch of ${doubtful.from ?? doubtful.to} does not fit. It may be wrong, or applied already.`,
      'Compare the answer with the file.',
    );
  if (open.length === 0) throw new SurfError('already_applied', 'The patch is applied already. Nothing was changed.');
  const done = files[plans.findIndex(isApplied)];
  if (done) throw badPatch(`The patch of ${done.to ?? done.from} seems to be applied already, and others are not.`);
  return { writes: open.flatMap(({ writes }) => writes), files: open.flatMap((plan) => plan.files) };
}
