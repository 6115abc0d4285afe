import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { crashWindow } from '../../base/crash-window.ts';
import { causeOf, SurfError } from '../../base/errors.ts';
import type { Repository } from '../git/repository.ts';
import type { FileState, Write } from './plan.ts';

/** One side of a hunk that replaces a whole file. */
function sideOf(mark: string, state: FileState | null): { range: string; body: string } {
  const lines = state?.text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const body = lines.map((line) => mark + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`));
  return { range: `${mark}${Math.min(1, lines.length)},${lines.length}`, body: body.join('') };
}

/** A write as an exact patch. */
function patchOf({ path, before, after }: Write): string {
  const [from, to] = [JSON.stringify(`a/${path}`), JSON.stringify(`b/${path}`)];
  const [old, fresh] = [sideOf('-', before), sideOf('+', after)];
  const mode = before && after ? '' : `${before ? 'deleted' : 'new'} file mode 100644\n`;
  const paths = `--- ${before ? from : '/dev/null'}\n+++ ${after ? to : '/dev/null'}\n`;
  const hunk = old.body || fresh.body ? `${paths}@@ ${old.range} ${fresh.range} @@\n${old.body}${fresh.body}` : '';
  return mode || hunk ? `diff --git ${from} ${to}\n${mode}${hunk}` : '';
}

/** Has git check the writes. It knows more names that a file system takes for `.git`, and each file's filters. */
export function checkWithGit(repository: Repository, writes: Write[]): void {
  const input = writes.map(patchOf).join('');
  if (input) repository.run(['apply', '--check', '--whitespace=nowarn', '-'], { input, failsAs: 'bad_patch' });
}

function put(file: string, state: FileState | null): void {
  if (state) writeFileAtomic.sync(file, state.text, { mode: state.mode, fsync: false });
  else rmSync(file);
}

/**
 * Makes all the writes, or puts back those that it has made. `git apply` would leave half of them if one failed, and
 * would reset each file's permissions. Nothing here yields, so Ctrl-C cannot come between two files.
 */
export function writeAll(top: string, writes: Write[]): void {
  const undo: (() => void)[] = [];
  for (const { path, before, after } of writes) {
    const file = join(top, path);
    try {
      const made = mkdirSync(dirname(file), { recursive: true });
      if (made) undo.push(() => rmSync(made, { recursive: true }));
      put(file, after);
      undo.push(() => put(file, before));
      crashWindow('after', 'patchFile');
    } catch (error) {
      for (const step of undo.toReversed()) step();
      throw new SurfError('output_unwritable', `${path} cannot be written: ${causeOf(error)}. Nothing was changed.`, {
        cause: error,
        hint: 'Put that right, then run the command again.',
      });
    }
  }
}
