import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { compile } from './code-cache.ts';

/*
 * The program `surf`. It loads the CLI's bundle with a V8 code cache, so that the bundle is not compiled again for every
 * command. Node's own compile cache would do, but Node 20 lacks it.
 */

/** The bundle of the engine's commands, whose first file requires the others. */
const BUNDLE = ['./cli-main.cjs', './shared.cjs', './rolldown-runtime.cjs', './text-files.cjs'];
/** The same program with all that it may import, for the commands that do their work in this process. */
const FULL_BUNDLE = ['./cli-full.cjs'];
declare const FULL_BUNDLE_WORDS: string[];
/** The engine's processes, which start here too. They are only ever killed, so they save their cache after this long. */
const ENGINE_PART = /^__(supervisor|daemon|worker)$/;
const ENGINE_WARM_UP_MS = 5000;
const dist = import.meta.dirname;

/** A cache holds the functions that were run, so each command has its own. It is code, so it is kept with the code. */
function cacheFolder(word = ''): string {
  const isCommand = /^[\w.-]+$/.test(word) && existsSync(join(dist, 'commands', `${word}.json`));
  return join(dist, '../node_modules/.cache/surf', process.versions.v8, isCommand ? word : '_other');
}

/** A guess at whether a command loads much. Either bundle runs every command, so a wrong one costs only time. */
function worksHere(command: string, args: string[]): boolean {
  if (args.includes('--help') || args.includes('-h')) return false;
  if (command !== 'ask' && command !== 'follow') return command === '__helper' || FULL_BUNDLE_WORDS.includes(command);
  return args.some((flag) => /^--(dry-run|files?|diff|staged|schema|with-\w+)\b/.test(flag));
}

const [first = '', ...rest] = process.argv.slice(2);
const called = FULL_BUNDLE_WORDS.includes(`${first}.${rest[0]}`) ? `${first}.${rest[0]}` : first;
const caches = cacheFolder(called);
const enginePart = ENGINE_PART.exec(first)?.[1];
const bundle = enginePart ? [`./${enginePart}.cjs`] : worksHere(called, rest) ? FULL_BUNDLE : BUNDLE;

function whenWarm(saveCache: () => void): void {
  if (enginePart) setTimeout(saveCache, ENGINE_WARM_UP_MS).unref();
  else process.once('exit', (code) => code === 0 && saveCache());
}

/** The bundle's own `require`. It leaves each file in Node's cache, where the files outside the bundle find it. */
function load(id: string): unknown {
  if (!bundle.includes(id)) return require(id);
  const path = join(dist, id);
  if (!require.cache[path]) {
    const run = compile(path, join(caches, `${id}.bin`), whenWarm).runInThisContext() as (...scope: unknown[]) => void;
    const loaded = { id: path, filename: path, exports: {}, loaded: true };
    require.cache[path] = loaded as NodeJS.Module;
    run(loaded.exports, Object.assign(load, require), loaded, path, dist);
  }
  return require.cache[path].exports;
}

load(bundle[0]!);
