import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildAll, root } from '../../scripts/build.ts';

const RECKLESS = `
import { startUrl, visit } from './navigation.ts';
performers.settle = async (scene) => {
  await visit(scene, startUrl(scene), ({ hasComposer }) => hasComposer);
  await compose(scene);
  return click(scene);
};`;

/** Builds an engine whose recovery clicks again, to show that the storm would notice. */
export async function buildMutant(): Promise<string> {
  const outdir = join(root, 'node_modules/.cache/surf-mutant');
  await buildAll(outdir, [
    {
      name: 'click again',
      setup: (bundler) =>
        bundler.onLoad({ filter: /round\/tenure\.ts$/ }, ({ path }) => ({
          loader: 'ts',
          contents: readFileSync(path, 'utf8') + RECKLESS,
        })),
    },
  ]);
  return outdir;
}
