import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { causeOf, SurfError } from '../base/errors.ts';
import { sha256 } from '../base/files.ts';
import type { PlaybookView } from '../contract/workflows/library.ts';
import { Compiler } from './compile.ts';
import { addOperation } from './operation.ts';
import { argumentViews, outline } from './outline.ts';
import { parseWhole, playbook } from './schema.ts';
import { playbookFile, type LibraryFile, type SearchRoots } from './search-path.ts';
import { readSource, type Source } from './source.ts';

function compileOperation(source: Source, title: string, name: string, roots: SearchRoots) {
  const compiler = new Compiler(roots);
  const { written, body } = addOperation(compiler, source, name, 0);
  const { effect, request, steps, args = {}, description = '' } = written;
  const strategies = [...(request ? ['request' as const] : []), ...(steps ? ['workflow' as const] : [])];
  const program = compiler.finish(`${title} ${name}`, body);
  const view = { name, description, effect, strategies, args: argumentViews(args), steps: outline(program) };
  return { name, effect, args, program, view, sources: [...compiler.sources] };
}

export function readPlaybook(found: LibraryFile, roots: SearchRoots, source = readSource(found.path)) {
  const { ops, origin, description = '', version, name } = parseWhole(playbook, source);
  const operations = Object.keys(ops).map((op) => compileOperation(source, found.name, op, roots));
  const view: PlaybookView = {
    ...found,
    description,
    version: version === undefined ? null : String(version),
    origin: origin ?? null,
    sha256: sha256(source.text),
    ops: operations.map((op) => op.view),
  };
  return { view, operations, ownName: name, sources: [source, ...operations.flatMap(({ sources }) => sources)] };
}

export function writePlaybook(file: string, content: string | Buffer): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileAtomic.sync(file, content);
  } catch (error) {
    throw new SurfError('output_unwritable', `${file} cannot be written: ${causeOf(error)}.`, {
      cause: error,
      hint: 'Name a folder that you can write.',
    });
  }
}

/** Copies a playbook's one file and not its folder, so that nothing else comes along unseen. */
export function copyPlaybook(file: string, folder: string, force: boolean, content = readFileSync(file)): string {
  const target = join(folder, basename(file));
  const there = playbookFile(folder);
  if (there && (there !== target || !(force || readFileSync(there).equals(content))))
    throw new SurfError('output_unwritable', `${there} is there already.`, {
      hint: there === target ? 'To replace it, add --force.' : 'Remove it, then run the command again.',
    });
  writePlaybook(target, content);
  return target;
}

export function playbookIn(given: string): LibraryFile {
  const path = playbookFile(given) ?? (/\/playbook\.\w+$/.test(given) && existsSync(given) ? given : undefined);
  if (!path) throw new SurfError('input_unreadable', `${given} has no playbook.json or playbook.yaml.`);
  return { name: basename(dirname(path)).replace(/-playbook$/, ''), scope: 'user', path };
}
