import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify, stripVTControlCharacters } from 'node:util';
import { messageOf, SurfError } from '../../base/errors.ts';
import { findProgram } from '../../home/programs.ts';
import type { Source } from './read.ts';

const TIMEOUT_MS = 300_000;

/**
 * What the user's Repomix makes of these files, with the project's configuration. It is shown only a copy of them,
 * because a configuration's `include` is added to any list that it is given, and could bring in a secret.
 */
export async function packWithRepomix(root: string, sources: Source[], signal?: AbortSignal): Promise<string> {
  const program = findProgram(join(root, 'node_modules/.bin/repomix'), 'repomix');
  if (!program) throw new SurfError('repomix_failed', 'Repomix is neither in this project nor on PATH.');
  const outside = sources.find(({ path }) => path.startsWith('../'));
  if (outside)
    throw new SurfError('bad_usage', `Repomix packs only what is under ${root}, and ${outside.path} is not.`, {
      hint: 'Name a folder above both with --files-root.',
    });

  const stage = mkdtempSync(join(tmpdir(), 'surf-repomix-'));
  const [input, output] = [join(stage, 'in'), join(stage, 'out')];
  try {
    for (const folder of [input, output]) mkdirSync(folder);
    for (const { path, utf8 } of sources) {
      mkdirSync(dirname(join(input, path)), { recursive: true });
      writeFileSync(join(input, path), utf8);
    }
    const args = [input, '--output', join(output, 'packed.txt'), '--quiet'];
    const running = promisify(execFile)(program, args, { cwd: root, signal, timeout: TIMEOUT_MS, maxBuffer: Infinity });
    running.child.stdin?.end();
    const { stdout } = await running;
    // Its configuration can split the output, or turn it to stdout.
    const parts = readdirSync(output).toSorted((one, other) => one.localeCompare(other, 'en', { numeric: true }));
    const packed = parts.map((name) => readFileSync(join(output, name), 'utf8')).join('\n') || stdout;
    if (!packed.trim()) throw new Error('it wrote nothing');
    return packed.trimEnd();
  } catch (error) {
    const stderr = stripVTControlCharacters((error as { stderr?: string }).stderr || messageOf(error));
    throw new SurfError('repomix_failed', `Repomix failed: ${stderr.trim().slice(0, 1000)}`);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}
