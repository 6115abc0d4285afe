import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect } from 'vitest';
import { start, test } from '../cli/shell.ts';

const root = resolve(import.meta.dirname, '../..');

function check(folder: string, imports: Record<string, string>) {
  for (const [file, imported] of Object.entries(imports)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), `import type { Thing } from '${imported}';\n`);
  }
  return start([join(root, 'node_modules/.bin/tsx'), join(root, 'scripts/check-layers.ts')], { cwd: folder }).done;
}

const upward = {
  'machines/round/up.ts': '../../src/store/keys.ts',
  'machines/round/impure.ts': 'node:fs',
  'src/contract/up.ts': '../home/paths.ts',
  'src/compat/up.ts': '../store/keys.ts',
  'src/commands/up.ts': '../compat/formats.ts',
  'src/store/up.ts': '../commands/view.ts',
  'src/browser/up.ts': '../providers/index.ts',
  'src/mcp/up.ts': '../cli/run.ts',
  'src/cli/heavy.ts': 'ioredis',
  'src/simulator/shaped.ts': '../providers/chatgpt/page.ts',
  'src/unlisted/up.ts': '../store/keys.ts',
  'extension/up.ts': '../src/base/errors.ts',
};
const downward = {
  'extension/down.ts': '../src/contract/extension-protocol.ts',
  'src/cli/down.ts': '../base/errors.ts',
  'src/cli/light.ts': 'commander',
  'workers/down.ts': '../src/store/keys.ts',
};

test('the check rejects imports that point up the layers, and only those', async ({ folder }) => {
  const { stderr, code } = await check(folder, { ...upward, ...downward });

  expect(new Set(stderr.match(/^\S+(?= imports)/gm))).toEqual(new Set(Object.keys(upward)));
  expect(code).toBe(1);
});

test('the check rejects two folders that import each other, though no two files do', async ({ folder }) => {
  const { stderr, code } = await check(folder, {
    'src/engine/rounds/plan.ts': '../panels/view.ts',
    'src/engine/panels/plan.ts': '../rounds/view.ts',
  });

  expect(stderr).toContain('A circle of imports leads back to src/engine/panels');
  expect(code).toBe(1);
});
