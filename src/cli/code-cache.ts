import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { Script } from 'node:vm';

const OPENING = '(function (exports, require, module, __filename, __dirname) {';

/** A cache's bytes, unless someone other than the code's owner wrote them. */
function read(file: string, owner: number): Buffer | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false })?.uid === owner ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

function save(file: string, bytes: Buffer): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o755 });
    writeFileSync(`${file}.${process.pid}`, bytes, { mode: 0o644, flush: true });
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // A read-only installation works as well, only slower.
  }
}

/**
 * Compiles a CommonJS file with the V8 code cache at `cache`. If that is missing or outdated, `whenWarm` is given the
 * function that saves a new one, since a cache holds only what has run.
 */
export function compile(path: string, cache: string, whenWarm: (saveCache: () => void) => void): Script {
  const { ctimeMs, uid } = statSync(path);
  // V8 checks only that the source is as long as it was, so a cache starts with the time of its source's last change.
  const stamp = Buffer.from(Float64Array.of(ctimeMs).buffer);
  const saved = read(cache, uid);
  const cachedData = saved?.subarray(0, stamp.length).equals(stamp) ? saved.subarray(stamp.length) : undefined;
  // Joined as strings, its copies would cost a garbage collection.
  const source = Buffer.concat([Buffer.from(OPENING), readFileSync(path), Buffer.from('\n})')]).toString();
  const script = new Script(source, { filename: path, cachedData });
  if ((cachedData && !script.cachedDataRejected) || uid !== process.getuid?.()) return script;
  whenWarm(() => existsSync(path) && save(cache, Buffer.concat([stamp, script.createCachedData()])));
  return script;
}
