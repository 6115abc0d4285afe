import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'rolldown';
import packageJson from '../package.json' with { type: 'json' };
import { CATALOGUE, catalogueOf } from '../src/cli/catalogue.ts';
import { manifest as compatCommands } from '../src/compat/manifest.ts';
import type { ManifestEntry } from '../src/contract/describe.ts';
import { manifest } from '../src/contract/manifest.ts';
import type { Build } from '../src/contract/protocol.ts';
import { buildBrowser } from './build-browser.ts';
import { buildExtension } from './build-extension.ts';
import { buildNode, entries } from './build-node.ts';
import { noticesFor } from './build-notices.ts';
import { root, writeOutput, type Files, type Output } from './build-output.ts';
import { buildTypes } from './build-types.ts';

function sourceDigest(): string {
  const hash = createHash('sha256');
  const files = ['machines', 'scripts', 'src', 'workers'].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  );
  for (const file of [...files.toSorted(), 'package.json', 'package-lock.json']) {
    if (statSync(join(root, file)).isFile()) hash.update(file).update(readFileSync(join(root, file)));
  }
  return hash.digest('hex');
}

/** The same sources keep the same stamp, so that building them again does not restart a running engine. */
function stampFor(outdir: string): Build & { digest: string } {
  const file = join(outdir, 'build.json');
  const last = existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as ReturnType<typeof stampFor>) : undefined;
  const digest = sourceDigest();
  return last?.digest === digest ? last : { version: packageJson.version, builtAt: Date.now(), digest };
}

function catalogueFiles(): Files {
  const listed = (entries: ManifestEntry[], isOurs: boolean) => entries.map((entry) => ({ ...entry, isOurs }));
  const files = catalogueOf([...listed(manifest, true), ...listed(compatCommands, false)]);
  return new Map(files.map(([name, text]) => [join(CATALOGUE, name), text]));
}

/** The tables by which PDF.js decodes Chinese, Japanese and Korean fonts. Nothing else of their package is needed. */
function characterMaps(): Output {
  const folder = 'node_modules/pdfjs-dist/cmaps';
  const names = readdirSync(join(root, folder));
  const files: Files = new Map(names.map((name) => [`cmaps/${name}`, readFileSync(join(root, folder, name))]));
  return { files, sources: [folder] };
}

export async function buildAll(outdir = join(root, 'dist'), plugins: Plugin[] = []): Promise<void> {
  const { version, builtAt, digest } = stampFor(outdir);
  const [node, browser] = await Promise.all([buildNode({ version, builtAt }, plugins), buildBrowser(builtAt)]);
  const maps = characterMaps();
  const files: Files = new Map([...node.files, ...browser.files, ...maps.files, ...catalogueFiles()]);
  files.set('THIRD-PARTY-NOTICES.txt', noticesFor(root, [...node.sources, ...browser.sources, ...maps.sources]));
  files.set('build.json', JSON.stringify({ version, builtAt, digest }));
  writeOutput(outdir, files, ['extension', 'types']);
  await buildExtension(join(root, 'extension'), join(outdir, 'extension'), version);
}

if (process.argv[1] === import.meta.filename) {
  await buildAll();
  buildTypes(root, entries.client, sourceDigest());
}
