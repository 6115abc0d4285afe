import { isBuiltin } from 'node:module';
import { join, relative } from 'node:path';
import { rolldown, type InputOptions, type Plugin } from 'rolldown';
import packageJson from '../package.json' with { type: 'json' };
import { manifest as compatCommands } from '../src/compat/manifest.ts';
import type { ManifestEntry } from '../src/contract/describe.ts';
import { manifest } from '../src/contract/manifest.ts';
import { root, type Output } from './build-output.ts';

/** The libraries that many commands load. They are plain JavaScript, and read no file of their own. */
const COMMON_LIBRARIES = [
  '@bufbuild/protobuf',
  '@exodus/bytes',
  '@modelcontextprotocol/sdk',
  '@secretlint/core',
  '@secretlint/profiler',
  'cron-parser',
  'css-tree',
  'fast-glob',
  'jsonc-parser',
  'picomatch',
  'rfc6902',
  'write-file-atomic',
  'yaml',
  'zod',
];
const ENGINE_LIBRARIES = [
  ...COMMON_LIBRARIES,
  '@msgpack/msgpack',
  'bullmq',
  'eventsource-parser',
  'fastest-levenshtein',
  'ioredis',
  'js-tokens',
  'mrmime',
  'p-limit',
  'pino',
  'stopword',
  'which',
  'ws',
  'xstate',
];

/** The programs that are each built as one file, with the libraries that go into it. */
const PROGRAMS = [
  { name: 'cli-full', input: 'src/cli/full.ts', libraries: COMMON_LIBRARIES },
  { name: 'supervisor', input: 'src/daemon/supervisor/main.ts', libraries: ENGINE_LIBRARIES },
  { name: 'daemon', input: 'src/daemon/main.ts', libraries: ENGINE_LIBRARIES },
  { name: 'worker', input: 'workers/main.ts', libraries: ENGINE_LIBRARIES },
];

const LAZY = '\0lazy:';

/** A bundle requires its externals as it starts. This wraps each in a module, which is run when it is first imported. */
const lazyExternals = (bundled: string[]): Plugin => ({
  name: 'lazy externals',
  resolveId: {
    filter: { id: /^[^./\0]/ },
    handler(id, importer = '') {
      if (importer.startsWith(LAZY)) return { id, external: true };
      const library = /^(?:@[^/]+\/)?[^/]+/.exec(id)![0];
      const isOurImport = !importer.includes('/node_modules/');
      const isExternal = isOurImport && library in packageJson.dependencies && !bundled.includes(library);
      return isBuiltin(id) || isExternal ? LAZY + id : null;
    },
  },
  load: {
    filter: { id: /^\0lazy:/ },
    handler: (id) => `module.exports = require(${JSON.stringify(id.slice(LAZY.length))});`,
  },
});

const worksInCaller = ({ name, runsIn }: ManifestEntry): boolean => runsIn === 'caller' || /^(do|use)$/.test(name);
const wordsOf = (entries: ManifestEntry[]): string[] =>
  entries.flatMap(({ name, aliases = [] }) => [name, ...aliases].map((words) => words.split(' ')[0]!));
const engineWords = wordsOf(manifest.filter((entry) => !worksInCaller(entry)));

/** The first words of the commands that start from the full bundle. Ours win over compat commands. */
export const fullBundleWords = [...new Set(wordsOf([...manifest, ...compatCommands]))].filter(
  (word) => !engineWords.includes(word),
);

/** The start of a `String.raw` template, up to its end or the next template within it. */
const RAW_TEXT = /String\.raw`[^`]*/g;

/**
 * Escapes what the minifier must leave, since Node reads ASCII several times faster. A character that is anywhere else,
 * or follows a backslash, stays as it is: a substitution would mean something else there.
 */
const inAscii = (code: string): string =>
  code.replaceAll(RAW_TEXT, (text) =>
    text.replaceAll(/(?<!\\)\P{ASCII}/gu, (character) => `\${"\\u{${character.codePointAt(0)!.toString(16)}}"}`),
  );

type Options = Pick<InputOptions, 'transform'> & { plugins: Plugin[] };

async function buildProgram({ name, input, libraries }: (typeof PROGRAMS)[number], { plugins, transform }: Options) {
  await using bundle = await rolldown({
    cwd: root,
    input,
    platform: 'node',
    resolve: { mainFields: ['module', 'main'] },
    transform,
    plugins: [...plugins, lazyExternals(libraries)],
  });
  const { output } = await bundle.generate({
    file: join(root, `dist/${name}.cjs`),
    format: 'cjs',
    codeSplitting: false,
    // Names and lines stay, for stack traces.
    minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
    comments: false,
  });
  return output[0];
}

/**
 * Builds each program with all that it may import, in one file. Each module in it is still run only when it is imported.
 * Finding and compiling some 600 files one by one would take most of its start.
 */
export async function buildFull(options: Options): Promise<Output> {
  const programs = await Promise.all(PROGRAMS.map((program) => buildProgram(program, options)));
  return {
    files: new Map(programs.map(({ fileName, code }) => [fileName, inAscii(code)])),
    sources: programs.flatMap(({ moduleIds }) => moduleIds.map((id) => relative(root, id))),
  };
}
