import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { CATALOGUE, catalogueOf } from '../src/cli/catalogue.ts';
import { manifest as spellings } from '../src/compat/manifest.ts';
import type { ManifestEntry } from '../src/contract/describe.ts';
import { manifest } from '../src/contract/manifest.ts';
import type { Build } from '../src/contract/protocol.ts';
import { formMemberAliases } from './build-agent.ts';
import { buildExtension } from './build-extension.ts';
import { noticesFor } from './build-notices.ts';
import { buildTypes } from './build-types.ts';

export const root = resolve(import.meta.dirname, '..');

const processes = {
  cli: 'src/cli/main.ts',
  supervisor: 'src/daemon/supervisor/main.ts',
  daemon: 'src/daemon/main.ts',
  worker: 'workers/main.ts',
  host: 'src/browser/links/extension/host.ts',
};

/** Bundles of their own, which an `import()` loads by path, so that nothing parses code that it does not run. */
const onDemand = {
  local: 'src/local/index.ts',
  pack: 'src/client/pack/index.ts',
  workflows: 'src/workflows/index.ts',
  'workflow-cli': 'src/cli/workflows/index.ts',
  mcp: 'src/mcp/index.ts',
  compat: 'src/compat/index.ts',
  help: 'src/cli/help.ts',
  completion: 'src/cli/completion.ts',
  lifecycle: 'src/client/lifecycle.ts',
  'secret-scanner': 'src/base/secrets/scanner.ts',
  text: 'src/base/text.ts',
  'checked-file': 'src/base/json-file.ts',
  inspect: 'src/base/file-type.ts',
  markdown: 'src/browser/markdown.ts',
  choose: 'src/providers/general/choose.ts',
  simulator: 'src/simulator/index.ts',
  http: 'src/daemon/http/server.ts',
  board: 'src/daemon/http/board.ts',
};

/** What the package exports. Node lets a module import its names, so one file serves `import` and `require`. */
const library = { client: 'src/client/public.ts' };

const agent = { 'page-agent': 'src/browser/injected/chat/main.ts' };

const pages = {
  'page-kit': 'src/browser/injected/tools/main.ts',
  dashboard: 'src/dashboard/main.tsx',
  'simulator-page': 'src/simulator/page/main.ts',
  'simulator-tiptap': 'src/simulator/sites/page/editors/tiptap.ts',
  'simulator-quill': 'src/simulator/sites/page/editors/quill.ts',
  'simulator-textarea': 'src/simulator/sites/page/editors/textarea.ts',
  'simulator-lexical': 'src/simulator/sites/page/editors/lexical.ts',
};

const splitting: Plugin = {
  name: 'on demand',
  setup(bundler) {
    bundler.onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
      const [name] =
        Object.entries(onDemand).find(([, source]) => join(root, source) === resolve(resolveDir, path)) ?? [];
      return name && kind === 'dynamic-import' ? { path: `./${name}.cjs`, external: true } : undefined;
    });
    bundler.onLoad({ filter: /src\/contract\/manifest\.ts$/ }, () => ({
      contents: `export const manifest = ${JSON.stringify(manifest)}`,
    }));
  },
};

function sourceDigest(): string {
  const hash = createHash('sha256');
  const files = ['machines', 'src', 'workers'].flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)),
  );
  for (const file of [...files.toSorted(), 'package.json', 'package-lock.json', 'scripts/build.ts']) {
    if (statSync(join(root, file)).isFile()) hash.update(file).update(readFileSync(join(root, file)));
  }
  return hash.digest('hex');
}

/** The same sources keep the same stamp, so that building them again does not restart a running engine. */
function stampFor(outdir: string): Build & { digest: string } {
  const { version } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')) as Build;
  const file = join(outdir, 'build.json');
  const last = existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as ReturnType<typeof stampFor>) : undefined;
  const digest = sourceDigest();
  return last?.digest === digest ? last : { version, builtAt: Date.now(), digest };
}

/** An engine may be running from this folder, and must never load half a file. */
function replaceFile(path: string, text: string, mode = 0o644): void {
  writeFileSync(`${path}.new`, text, { mode });
  renameSync(`${path}.new`, path);
}

function writeCatalogue(folder: string): void {
  const listed = (entries: ManifestEntry[], isOurs: boolean) => entries.map((entry) => ({ ...entry, isOurs }));
  const files = new Map(catalogueOf([...listed(manifest, true), ...listed(spellings, false)]));
  mkdirSync(folder, { recursive: true });
  for (const [file, text] of files) replaceFile(join(folder, file), text);
  for (const file of readdirSync(folder)) if (!files.has(file)) rmSync(join(folder, file));
}

export async function buildAll(outdir = join(root, 'dist'), plugins: Plugin[] = []): Promise<void> {
  const stamp = stampFor(outdir);
  const common = {
    absWorkingDir: root,
    outdir,
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    legalComments: 'eof',
    logLevel: 'warning',
  } satisfies BuildOptions;
  const results = await Promise.all([
    build({
      ...common,
      entryPoints: { ...processes, ...onDemand, ...library },
      outExtension: { '.js': '.cjs' },
      platform: 'node',
      target: 'node20',
      // Names are kept for the sake of stack traces in the logs.
      minifyIdentifiers: false,
      minify: false,
      minifyWhitespace: true,
      minifySyntax: true,
      lineLimit: 400,
      // CommonJS starts some milliseconds sooner than a module, and so does `require` than `import()`.
      format: 'cjs',
      supported: { 'dynamic-import': false },
      // Its main file requires its parts in a way that a bundler cannot follow.
      alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
      external: ['playwright-core', 'pg', 'redis', 'bullmq-otel', '@bull-board/ui/package.json'],
      define: {
        'import.meta.dirname': '__dirname',
        SURF_BUILD: JSON.stringify({ version: stamp.version, builtAt: stamp.builtAt }),
      },
      plugins: [splitting, ...plugins],
    }),
    build({ ...common, entryPoints: agent, format: 'iife', target: 'chrome120', plugins: [formMemberAliases] }),
    build({ ...common, entryPoints: pages, format: 'iife', target: 'chrome120' }),
    // The dashboard imports it when it meets a formula. Fonts go inside, since a request of their own would lack the token.
    build({
      ...common,
      entryPoints: { maths: 'src/dashboard/maths/main.ts' },
      format: 'esm',
      target: 'chrome120',
      loader: { '.woff2': 'dataurl', '.woff': 'empty', '.ttf': 'empty' },
    }),
  ]);

  mkdirSync(outdir, { recursive: true });
  const outputs = results.flatMap(({ outputFiles }) => outputFiles);
  // The folder is packed as it is, so a bundle that is no longer built must go.
  for (const file of readdirSync(outdir))
    if (/\.(c?js|css)$/.test(file) && !outputs.some(({ path }) => basename(path) === file)) rmSync(join(outdir, file));
  for (const { path, text } of outputs) {
    if (basename(path) === 'cli.cjs') replaceFile(path, `#!/usr/bin/env node\n${text}`, 0o755);
    else replaceFile(path, text);
  }
  const sources = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  replaceFile(join(outdir, 'THIRD-PARTY-NOTICES.txt'), noticesFor(root, sources));
  writeCatalogue(join(outdir, CATALOGUE));
  await buildExtension(join(root, 'extension'), join(outdir, 'extension'), stamp.version);
  writeFileSync(join(outdir, 'build.json'), JSON.stringify(stamp));
}

if (process.argv[1] === import.meta.filename) {
  await buildAll();
  buildTypes(root, library.client, sourceDigest());
}
