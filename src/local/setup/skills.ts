import { lstat, mkdir, readFile, realpath, rm, rmdir, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { SurfError } from '../../base/errors.ts';
import { writeAtomically, reportingWriteErrors } from '../../base/files.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { skillText, type SkillOutcome } from '../../contract/setup/agents.ts';
import { chooseAgentClients } from '../../home/agent-clients.ts';
import { surfScript } from '../../home/node-path.ts';
import { packageFolder } from '../../home/own-command.ts';
import type { LocalHandler } from '../handler.ts';

const NAME = 'surf';
const source = join(packageFolder, 'skills', NAME);
const modes = { 'SKILL.md': 0o644, 'sanity.sh': 0o755 };
const pages = ['agents.md', 'context.md'];

const fileNames = [...Object.keys(modes), 'run.sh'];

async function install(folder: string, links: boolean): Promise<void> {
  // A link is removed first, since writing through it would change somebody's checkout.
  if (!(await lstat(folder).catch(() => undefined))?.isDirectory()) await rm(folder, { force: true });
  await mkdir(folder, { recursive: true });
  for (const name of fileNames) await rm(join(folder, name), { force: true });
  // An agent's shell often lacks the user's PATH.
  await writeAtomically(join(folder, 'run.sh'), surfScript(), 0o755);
  for (const [name, mode] of Object.entries(modes)) {
    if (links) await symlink(join(source, name), join(folder, name));
    else await writeAtomically(join(folder, name), await readFile(join(source, name)), mode);
  }
}

/** Removes the skill's own files, and then its folder unless the user has put others there. */
async function uninstall(folder: string): Promise<void> {
  if (!(await lstat(folder)).isDirectory()) return rm(folder);
  for (const name of fileNames) await rm(join(folder, name), { force: true });
  await rmdir(folder).catch(() => {});
}

const skillIn = (folder: string): Promise<string | undefined> =>
  readFile(join(folder, 'SKILL.md'), 'utf8').catch(() => undefined);

const refuse = (message: string): SurfError =>
  new SurfError('bad_usage', message, { hint: 'For example: surf skills install --client codex' });

/** Installs or uninstalls in one folder of skills. */
async function change(target: string, { action, link, force }: ParsedInputOf<'skills'>): Promise<SkillOutcome> {
  const folder = join(target, NAME);
  const realTarget = await realpath(target).catch(() => target);
  if (join(realTarget, NAME) === (await realpath(source))) throw refuse(`${folder} is the package's own copy.`);
  const exists = !!(await lstat(folder).catch(() => undefined));
  if (action === 'install') {
    if (exists && !force) return { folder, status: 'kept' };
    await reportingWriteErrors(folder, undefined, () => install(folder, link));
    return { folder, status: 'installed' };
  }
  if (!exists) return { folder, status: 'absent' };
  const skill = await skillIn(folder);
  if (!force && skill !== undefined && skill !== (await skillIn(source))) return { folder, status: 'edited' };
  await reportingWriteErrors(folder, undefined, () => uninstall(folder));
  return { folder, status: 'removed' };
}

export const skills: LocalHandler<'skills'> = async (input) => {
  const { action, client, target, link, force, full } = input;
  if (action === 'get' ? client || target || link || force : full)
    throw refuse('--full goes with get; --client, --target, --link and --force go with install.');
  if (action === 'get') {
    const files = [join(source, 'SKILL.md'), ...(full ? pages : []).map((page) => join(packageFolder, 'docs', page))];
    const texts = await Promise.all(files.map((file) => readFile(file, 'utf8')));
    return { name: NAME, text: texts.join('\n').trimEnd() };
  }

  if (client && target) throw refuse('Give --client or --target, not both.');
  if (target) return { name: NAME, ...(await change(target, input)) };
  const clients = [];
  for (const { name, folder } of chooseAgentClients(
    client,
    'Name one with --client, or a folder of skills with --target.',
  ))
    clients.push({ client: name, ...(await change(join(folder, 'skills'), input)) });
  return { name: NAME, text: clients.map(skillText).join('\n'), clients };
};
