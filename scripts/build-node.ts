import { dirname, join, relative, resolve } from 'node:path';
import { rolldown, type ChunkingContext, type Plugin } from 'rolldown';
import packageJson from '../package.json' with { type: 'json' };
import { manifest } from '../src/contract/manifest.ts';
import { pathTable } from '../src/contract/path-table.ts';
import type { Build } from '../src/contract/protocol.ts';
import { buildFull, fullBundleWords } from './build-full.ts';
import { root, type Output } from './build-output.ts';

/** The files that Node is started on, but for those of `build-full.ts`, the package's export, and its extension for Pi. */
export const entries = {
  cli: 'src/cli/launch.ts',
  'cli-main': 'src/cli/main.ts',
  search: 'src/store/search/main.ts',
  holder: 'src/browser/links/managed/holder/main.ts',
  client: 'src/client/public.ts',
  pi: 'src/pi/main.ts',
};

/** Our own files, the compiler's helpers and the CLI's argument parser. All else is loaded from `node_modules`. */
const BUNDLED = /^(?:[./\0]|@oxc-project\/runtime\/|commander$)/;

/**
 * Makes a default import mean the library's default export, as it does to the type checker. Under our own
 * `"type": "module"` it would mean all of `module.exports`, which is wrong for a library that is an ES module.
 */
const defaultImports: Plugin = {
  name: 'default imports',
  resolveId: {
    filter: { id: /^\..*\.ts$/ },
    handler: (id, importer) => resolve(dirname(importer!), id),
  },
};

/** Puts the list of commands and of their paths in as data, so that reading it loads neither the declarations nor zod. */
const precomputedManifest: Plugin = {
  name: 'precomputed manifest',
  load: {
    filter: { id: /src\/contract\/(manifest|path-table)\.ts$/ },
    handler: (id) =>
      id.endsWith('manifest.ts')
        ? `export const manifest = ${JSON.stringify(manifest)}`
        : `export const pathTable = ${JSON.stringify(pathTable)}`,
  },
};

/** Commander needs `child_process` only for subcommands that are programs. We have none, and it is slow to load. */
const commanderWithoutProcesses: Plugin = {
  name: 'commander without processes',
  transform: {
    filter: { id: /commander\/lib\/command\.js$/ },
    handler: (code) => ({ code: code.replace("require('node:child_process')", 'undefined'), map: null }),
  },
};

const EXPORT_GETTER =
  /^Object\.defineProperty\(exports, ("\w+"), \{\s*enumerable: true,\s*get: function ?\(\) \{\s*return ([\w$]+);\s*\}\s*\}\);/gm;

/** Exports the constants of `shared` as values. Each of its 200 getters would be a function for every command to load. */
const plainExports: Plugin = {
  name: 'plain exports',
  renderChunk(code, { name }) {
    if (name !== 'shared') return null;
    const constants = new Set(code.match(/(?<=^(?:const|class|(?:async )?function) )[\w$]+/gm));
    const plain = (getter: string, key: string, value: string): string =>
      constants.has(value) ? `exports[${key}] = ${value};` : getter;
    return { code: code.replaceAll(EXPORT_GETTER, plain), map: null };
  },
};

/** Whether a file is bundled with the libraries that it imports, which would take 20 ms to load from `node_modules`. */
const readsTextFiles = (file: string): boolean =>
  /^(?:src\/base\/(?:json-file|jsonc|text)\.ts$|node_modules\/(?:jsonc-parser|@exodus\/bytes)\/)/.test(
    relative(root, file),
  );

function isExternal(id: string, importer: string | undefined): boolean {
  if (importer === undefined || BUNDLED.test(id)) return false;
  if (readsTextFiles(importer) && !id.startsWith('node:')) return false;
  const library = /^(?:@[^/]+\/)?[^/]+/.exec(id)![0];
  if (id.startsWith('node:') || library in packageJson.dependencies) return true;
  throw new Error(`${importer} imports ${library}. Add it to the "dependencies" of package.json.`);
}

/** The modules that the CLI imports as it starts. */
function startupModules(graph: ChunkingContext): Set<string> {
  const modules = new Set([join(root, entries['cli-main'])]);
  for (const id of modules) for (const imported of graph.getModuleInfo(id)?.importedIds ?? []) modules.add(imported);
  return modules;
}

/**
 * Compiles each source file to one CommonJS file, which Node loads faster than an ES module. Only what the CLI needs at
 * its start is bundled: its own part as `cli-main`, the part that other processes use too as `shared`, and the reader of
 * config.json and other text files as `text-files`. No module of ours is in two files, so none has two copies of its state.
 */
export async function buildNode(stamp: Build, plugins: Plugin[]): Promise<Output> {
  const common = {
    transform: {
      target: 'node20',
      define: { SURF_BUILD: JSON.stringify(stamp), FULL_BUNDLE_WORDS: JSON.stringify(fullBundleWords) },
    },
    plugins: [defaultImports, precomputedManifest, commanderWithoutProcesses, ...plugins],
  };
  const full = await buildFull(common);
  await using bundle = await rolldown({
    cwd: root,
    input: entries,
    platform: 'node',
    external: isExternal,
    // jsonc-parser's `main` cannot be bundled.
    resolve: { mainFields: ['module', 'main'] },
    treeshake: { moduleSideEffects: [{ test: /node_modules\/jsonc-parser\//, sideEffects: false }] },
    preserveEntrySignatures: 'allow-extension',
    ...common,
    plugins: [...common.plugins, plainExports],
  });

  let startup: Set<string> | undefined;
  function fileOf(id: string, graph: ChunkingContext): string | null {
    const source = relative(root, id);
    if (id.startsWith('\0')) return 'shared';
    // This stays in `cli.cjs`, since each further file slows every command.
    if (source === 'src/cli/code-cache.ts') return null;
    if ((startup ??= startupModules(graph)).has(id))
      return /^src\/cli\/|node_modules/.test(source) ? 'cli-main' : 'shared';
    if (readsTextFiles(id)) return 'text-files';
    return graph.getModuleInfo(id)?.isEntry ? null : source.replace(/\.ts$/, '');
  }

  const { output } = await bundle.generate({
    dir: join(root, 'dist'),
    format: 'cjs',
    entryFileNames: '[name].cjs',
    chunkFileNames: '[name].cjs',
    codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: fileOf, debugName: 'by source' }] },
    postBanner: ({ fileName }) => (fileName === 'cli.cjs' ? '#!/usr/bin/env node' : ''),
    dynamicImportInCjs: false,
    sourcemap: true,
    minifyInternalExports: false,
    // Node decodes a file several times faster if it is all ASCII.
    comments: { jsdoc: false },
    minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
  });
  const modules = output.flatMap((file) => (file.type === 'chunk' ? file.moduleIds : []));
  return {
    files: new Map([
      ...output.map((file) => [file.fileName, file.type === 'chunk' ? file.code : file.source] as const),
      ...full.files,
    ]),
    sources: [...modules.map((id) => relative(root, id)), ...full.sources],
  };
}
