import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** The library's declarations, unless those of these sources are there already. */
export function buildTypes(root: string, entry: string, digest: string): void {
  const outdir = join(root, 'dist', 'types');
  const marker = join(outdir, 'package.json');
  // As CommonJS, which both kinds of consumer may import.
  const content = JSON.stringify({ type: 'commonjs', digest });
  if (existsSync(marker) && readFileSync(marker, 'utf8') === content) return;
  rmSync(outdir, { recursive: true, force: true });
  const flags = '--ignoreConfig --declaration --emitDeclarationOnly --noCheck --strict --allowImportingTsExtensions';
  const target = '--module preserve --target esnext --types node --rootDir .';
  execFileSync(join(root, 'node_modules/.bin/tsc'), [...`${flags} ${target}`.split(' '), '--outDir', outdir, entry], {
    cwd: root,
    stdio: 'inherit',
  });
  writeFileSync(marker, content);
}
