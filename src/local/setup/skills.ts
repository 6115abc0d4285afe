import { lstat, mkdir, readFile, rm, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { SurfError } from '../../base/errors.ts';
import { shellQuote } from '../../base/shell-quote.ts';
import { writeAtomically, reportingWriteErrors } from '../../base/files.ts';
import { packageFolder, surfCommand } from '../../home/own-command.ts';
import type { LocalHandler } from '../handler.ts';

const NAME = 'surf';
const source = join(packageFolder, 'skills', NAME);
const modes = { 'SKILL.md': 0o644, 'sanity.sh': 0o755 };
const pages = ['agents.md', 'context.md'];

/**
 * The skill's `run.sh`. An agent's shell often lacks the user's PATH, so it tries absolute paths first; an upgrade of
 * Node may remove them.
 */
function runScript(): string {
  const [node, cli] = surfCommand.map(shellQuote);
  return `#!/bin/sh\n[ -x ${node} ] && [ -f ${cli} ] && exec ${node} ${cli} "$@"\nexec surf "$@"\n`;
}

async function install(folder: string, links: boolean): Promise<void> {
  // A link is removed first, since writing through it would change somebody's checkout.
  if (!(await lstat(folder).catch(() => undefined))?.isDirectory()) await rm(folder, { force: true });
  await mkdir(folder, { recursive: true });
  for (const name of [...Object.keys(modes), 'run.sh']) await rm(join(folder, name), { force: true });
  await writeAtomically(join(folder, 'run.sh'), runScript(), 0o755);
  for (const [name, mode] of Object.entries(modes)) {
    if (links) await symlink(join(source, name), join(folder, name));
    else await writeAtomically(join(folder, name), await readFile(join(source, name)), mode);
  }
}

export const skills: LocalHandler<'skills'> = async ({ action, target, link, force, full }) => {
  const refuse = (message: string): SurfError =>
    new SurfError('bad_usage', message, { hint: 'For example: surf skills install --target ~/.claude/skills' });
  if (action === 'get' ? target || link || force : full)
    throw refuse('--full goes with get; --target, --link and --force go with install.');
  if (action === 'get') {
    const files = [join(source, 'SKILL.md'), ...(full ? pages : []).map((page) => join(packageFolder, 'docs', page))];
    const texts = await Promise.all(files.map((file) => readFile(file, 'utf8')));
    return { name: NAME, text: texts.join('\n').trimEnd() };
  }

  if (!target) throw refuse("Name the agent's folder of skills with --target.");
  const folder = join(target, NAME);
  if (folder === source) throw refuse(`${folder} is the package's own copy.`);
  if (!force && (await lstat(folder).catch(() => undefined))) return { name: NAME, folder, status: 'kept' };
  await reportingWriteErrors(folder, undefined, () => install(folder, link));
  return { name: NAME, folder, status: 'installed' };
};
