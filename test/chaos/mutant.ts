import { join } from 'node:path';
import { root } from '../../scripts/build-output.ts';
import { buildAll } from '../../scripts/build.ts';

const RECKLESS = `
import { loadPage, startUrl } from './navigation.ts';
effectHandlers.settle = async (context) => {
  await loadPage(context, startUrl(context), ({ hasComposer }) => hasComposer);
  await compose(context);
  return click(context);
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
