import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

/** Left readable, for whoever wants to see what they load. Its build name changes only when its own files do. */
export async function buildExtension(source: string, outdir: string, version: string): Promise<void> {
  const { outputFiles } = await build({
    absWorkingDir: source,
    entryPoints: ['background.ts', 'popup.ts', 'popup.css', 'popup.html'],
    loader: { '.html': 'copy' },
    outdir,
    bundle: true,
    write: false,
    format: 'iife',
    target: 'chrome125',
  });
  const manifest = readFileSync(join(source, 'manifest.json'), 'utf8');
  const hash = createHash('sha256').update(manifest);
  mkdirSync(outdir, { recursive: true });
  for (const { path, contents } of outputFiles) {
    hash.update(basename(path)).update(contents);
    writeFileSync(path, contents);
  }
  const names = {
    version: version.replace(/[-+].*/, ''),
    version_name: `${version}+${hash.digest('hex').slice(0, 8)}`,
  };
  writeFileSync(join(outdir, 'manifest.json'), JSON.stringify({ ...JSON.parse(manifest), ...names }, null, 2));
}
