import { join } from 'node:path';
import { root } from '../../scripts/build-output.ts';
import { buildAll } from '../../scripts/build.ts';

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
      transform: { filter: { id: /round\/runner\.ts$/ }, handler: (code) => code + RECKLESS },
    },
  ]);
  return outdir;
}
