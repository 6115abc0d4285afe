import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect } from 'vitest';
import { start, test } from '../cli/shell.ts';

const root = resolve(import.meta.dirname, '../..');

const upward = {
  'machines/round/up.ts': '../../src/store/keys.ts',
  'machines/round/impure.ts': 'node:fs',
  'src/contract/up.ts': '../home/paths.ts',
  'src/compat/up.ts': '../store/keys.ts',
  'src/commands/up.ts': '../compat/formats.ts',
  'src/store/up.ts': '../commands/view.ts',
  'src/providers/chatgpt/up.ts': '../../../workers/main.ts',
  'src/browser/up.ts': '../providers/index.ts',
  'src/mcp/up.ts': '../store/keys.ts',
  'src/local/up.ts': '../mcp/index.ts',
  'src/cli/heavy.ts': 'ioredis',
  'src/simulator/shaped.ts': '../providers/chatgpt/page.ts',
  'extension/up.ts': '../src/contract/errors.ts',
  'workers/up.ts': '../src/cli/main.ts',
};
const downward = {
  'extension/down.ts': '../src/contract/extension-wire.ts',
  'src/cli/down.ts': '../contract/errors.ts',
  'workers/down.ts': '../src/store/keys.ts',
};

test('the linter rejects imports that point up the layers, and only those', async ({ folder }) => {
  copyFileSync(join(root, '.oxlintrc.json'), join(folder, '.oxlintrc.json'));
  for (const [file, imported] of Object.entries({ ...upward, ...downward })) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), `import { thing } from '${imported}';\n\nthing();\n`);
  }

  const { stdout, code } = await start([join(root, 'node_modules/.bin/oxlint'), '-f', 'json'], { cwd: folder }).done;

  const rejected = JSON.parse(stdout).diagnostics.map(({ filename, code: rule }: any) => `${filename} ${rule}`);
  expect(new Set(rejected)).toEqual(
    new Set(Object.keys(upward).map((file) => `${file} eslint(no-restricted-imports)`)),
  );
  expect(code).toBe(1);
});
