import { basename, join } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { formMemberAliases } from './build-form-aliases.ts';
import { root, type Output } from './build-output.ts';

const simulatorPages = {
  'simulator-page': 'src/simulator/chatgpt/page/main.ts',
  'simulator-tiptap': 'src/simulator/sites/page/editors/tiptap.ts',
  'simulator-quill': 'src/simulator/sites/page/editors/quill.ts',
  'simulator-textarea': 'src/simulator/sites/page/editors/textarea.ts',
  'simulator-lexical': 'src/simulator/sites/page/editors/lexical.ts',
};

const bundles: BuildOptions[] = [
  { entryPoints: { 'chat-script': 'src/browser/injected/chat/main.ts' }, plugins: [formMemberAliases] },
  { entryPoints: { 'tools-script': 'src/browser/injected/tools/main.ts', dashboard: 'src/dashboard/main.tsx' } },
  { entryPoints: { 'watch-script': 'src/browser/injected/watch/main.ts' } },
  { entryPoints: { 'policy-script': 'src/browser/injected/policy/main.ts' }, sourcemap: false },
  { entryPoints: simulatorPages, sourcemap: false },
  // The dashboard imports it when it meets a formula. Fonts go inside, since a request of their own would lack the token.
  {
    entryPoints: { maths: 'src/dashboard/maths/main.ts' },
    format: 'esm',
    loader: { '.woff2': 'dataurl', '.woff': 'empty', '.ttf': 'empty' },
  },
  // The dashboard starts it as a worker when it meets a code block.
  { entryPoints: { highlight: 'src/dashboard/code/main.ts' }, sourcemap: false },
  // The extension's native host is one file, because it is copied into the home for the browser to start.
  {
    entryPoints: { host: 'src/browser/links/extension/host.ts' },
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    minify: false,
    define: { 'import.meta.dirname': '__dirname' },
  },
];

/** Bundles the code that runs in a browser or is started by one, where there is no `node_modules`. */
export async function buildBrowser(builtAt: number): Promise<Output> {
  const results = await Promise.all(
    bundles.map((options) =>
      build({
        absWorkingDir: root,
        outdir: join(root, 'dist'),
        bundle: true,
        minify: true,
        format: 'iife',
        target: 'chrome120',
        sourcemap: 'external',
        legalComments: 'eof',
        logLevel: 'warning',
        define: { SURF_BUILT_AT: String(builtAt) },
        ...options,
        write: false,
        metafile: true,
      }),
    ),
  );
  return {
    files: new Map(results.flatMap(({ outputFiles }) => outputFiles.map((file) => [basename(file.path), file.text]))),
    sources: results.flatMap(({ metafile }) => Object.keys(metafile.inputs)),
  };
}
