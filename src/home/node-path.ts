import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { shellQuote } from '../base/shell-quote.ts';
import { distPath, type Paths } from './paths.ts';

/* Ways to start Node and surf that outlast an upgrade, which can remove the Node that is running now. */

const HOMEBREW_KEG = /\/Cellar\/([^/]+)\/[^/]+(?=\/bin\/node$)/;
/** The folder of one version, in the paths of nvm, fnm, Volta, asdf and mise. */
const VERSION_FOLDER = /(?<=\/)v?\d+\.\d+\.\d+[^/]*(?=\/)/;
/** Shell words for where Node is usually installed. A browser's or a service's PATH often has none of them. */
const USUAL_PLACES = [
  '/opt/homebrew/bin/node',
  '/home/linuxbrew/.linuxbrew/bin/node',
  '"$HOME"/.volta/bin/node',
  '"$HOME"/.nvm/versions/node/*/bin/node',
  '/usr/local/bin/node',
  '/usr/bin/node',
  '/snap/bin/node',
];
/** Succeeds in the versions of Node that surf supports, which are those that can `require` an ES module. */
const VERSION_CHECK = 'process.exit(process.features.require_module ? 0 : 1)';

/** This process's Node. Homebrew's is named by its `opt` link, which follows upgrades. */
function ownNode(): string {
  const link = process.execPath.replace(HOMEBREW_KEG, '/opt/$1');
  return existsSync(link) ? link : process.execPath;
}

/** A shell pattern for the same file in every installed version of Node. */
const inAnyVersion = (path: string): string => path.split(VERSION_FOLDER).map(shellQuote).join('*');

/** Shell lines that set `$node` to this Node or, once it has gone, to another that surf supports. */
function findNodeLines(): string {
  const others = ['"$(command -v node)"', inAnyVersion(process.execPath), ...USUAL_PLACES];
  return `node=${shellQuote(ownNode())}
[ -x "$node" ] || for node in ${others.join(' ')} ''; do
  "$node" -e '${VERSION_CHECK}' </dev/null >/dev/null 2>&1 && break
done
[ -n "$node" ] || { echo 'surf: its Node has gone, and no other was found. Install Node 22 or later.' >&2; exit 127; }`;
}

/** The Node with which to start a process now. If there is none it is the one that has gone, which errors then name. */
export function nodePath(): string {
  const own = ownNode();
  if (existsSync(own)) return own;
  return spawnSync('/bin/sh', ['-c', `${findNodeLines()}\nprintf %s "$node"`], { encoding: 'utf8' }).stdout || own;
}

/** A shell script that runs Node with `args`, and then its own arguments. It finds Node each time that it runs. */
export function nodeScript(args: string[]): string {
  return `#!/bin/sh\n${findNodeLines()}\nexec "$node" ${args.map(shellQuote).join(' ')} "$@"\n`;
}

/** A shell script that runs `surf`. A version manager removes the package with its Node, so it looks for both. */
export function surfScript(cli = distPath('cli.cjs')): string {
  return `#!/bin/sh
${findNodeLines()}
for cli in ${shellQuote(cli)} ${inAnyVersion(cli)}; do
  [ -f "$cli" ] && exec "$node" "$cli" "$@"
done
PATH="$PATH:\${node%/*}"
exec surf "$@"
`;
}

/** Writes `surfScript` into the home and returns its path: the command to store in another program's settings. */
export function installSurfLauncher({ home }: Pick<Paths, 'home'>): string {
  const file = join(home, 'launch-surf');
  mkdirSync(home, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, surfScript(), { mode: 0o700 });
  return file;
}
