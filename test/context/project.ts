import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ContextOptions } from '../../src/contract/rounds/context.ts';
import { failureOf } from '../../src/base/errors.ts';
import { packContext } from '../../src/client/pack/index.ts';
import { test as base } from '../cli/shell.ts';

type Tree = Record<string, string | Buffer>;

function projectIn(root: string) {
  const pack = (files: string[], more: ContextOptions = {}) => packContext({ files, files_root: root, ...more });
  return {
    root,
    pack,
    paths: async (...given: Parameters<typeof pack>) => (await pack(...given)).manifest.files.map(({ path }) => path),
    refusal: (...given: Parameters<typeof pack>) => pack(...given).then(() => undefined, failureOf),
    git: (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
        cwd: root,
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    link: (name: string, target: string) => symlinkSync(target, join(root, name)),
    write(tree: Tree, mode?: number) {
      for (const [name, content] of Object.entries(tree)) {
        mkdirSync(dirname(join(root, name)), { recursive: true });
        writeFileSync(join(root, name), content, { mode });
      }
    },
  };
}

export type Project = ReturnType<typeof projectIn>;

export const test = base.extend<{ project: Project }>({
  project: ({ folder }, use) => use(projectIn(join(folder, 'my (project)'))),
});
export const named = (...names: string[]): Tree => Object.fromEntries(names.map((name) => [name, `in ${name}\n`]));

/** Put together here, so that no scanner finds a token in this repository. */
export const TOKEN = ['ghp', 'k3Jd9Qw2'.repeat(4) + 'Zp7L'].join('_');
export const PICTURE = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
