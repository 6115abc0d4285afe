import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { sha256 } from '../base/files.ts';
import { readSource, type Source } from './source.ts';

/** `changed`: it was trusted, but it or a file that it calls is no longer what it was. */
type Trust = 'trusted' | 'changed' | 'untrusted';

/** The record of trust, with each covered file's SHA-256. It is in the home, where a repository cannot put it. */
const recordOf = (home: string, file: string): string =>
  join(home, 'trusted', `${sha256(join(realpathSync(dirname(file)), basename(file)))}.json`);

/** Records that a file is trusted as it is now. `sources` are the file itself and whatever it calls. */
export function trust(home: string, file: string, sources: Source[]): void {
  const record = recordOf(home, file);
  const digests = Object.fromEntries(sources.map(({ name, text }) => [name, sha256(text)]));
  mkdirSync(dirname(record), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(record, JSON.stringify(digests), { mode: 0o600 });
}

export function revoke(home: string, file: string): void {
  rmSync(recordOf(home, file), { force: true });
}

export function trustIn(home: string, file: string): Trust {
  const record = recordOf(home, file);
  if (!existsSync(record)) return 'untrusted';
  try {
    const digests = Object.entries(JSON.parse(readFileSync(record, 'utf8')) as Record<string, string>);
    return digests.every(([name, digest]) => sha256(readSource(name).text) === digest) ? 'trusted' : 'changed';
  } catch {
    return 'changed';
  }
}
