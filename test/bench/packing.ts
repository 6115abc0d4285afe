import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DIST } from '../support/cli.ts';
import { inTurns, ratio, type Figure } from './measure.ts';

const [FILES, FILE_BYTES] = [2000, 10_240];

const timed = (work: () => unknown) => async () => {
  const start = performance.now();
  await work();
  return performance.now() - start;
};

/** From the glob to the attachment's bytes and the manifest, against a loop that is handed the paths. */
export async function packing(): Promise<Figure[]> {
  const { packContext }: typeof import('../../src/client/pack/index.ts') = createRequire(import.meta.url)(
    join(DIST, 'src/client/pack/index.cjs'),
  );
  const root = mkdtempSync(join(tmpdir(), 'surf-test-'));
  using _ = { [Symbol.dispose]: () => rmSync(root, { recursive: true }) };
  const files = Array.from({ length: FILES }, (_, n) => join(root, 'src', `p${n % 10}`, `m${n % 100}`, `f${n}.ts`));
  for (const [n, file] of files.entries()) {
    mkdirSync(dirname(file), { recursive: true });
    const lines = randomBytes(FILE_BYTES).toString('base64').replaceAll(/.{60}/g, '  $&;\n');
    writeFileSync(file, `${n % 10 === 0 ? '// Café…' : '// Plain'}\n${lines}`.slice(0, FILE_BYTES));
  }
  writeFileSync(join(root, '.gitignore'), 'node_modules/\ndist/\ncoverage/\n*.log\n*.tmp\n.cache\n!keep.log\n');

  const { pack, read } = await inTurns(11, {
    pack: timed(async () => {
      const { manifest } = await packContext({ files: ['src/**/*.ts', '!*.test.ts'], files_root: root });
      if (manifest.files.length !== FILES) throw new Error(`Only ${manifest.files.length} files were packed.`);
    }),
    read: timed(() => files.map((file) => createHash('sha256').update(readFileSync(file)).digest('hex'))),
  });
  return [ratio('Packing 2,000 files (20 MB)', pack, read, 'read and hash', 3)];
}
