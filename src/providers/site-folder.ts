import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { errnoOf, messageOf } from '../base/errors.ts';
import { readText } from '../base/json-file.ts';
import { defineProvider } from './define.ts';
import type { Provider } from './provider.ts';
import { SiteFileError, siteFrom } from './site-file.ts';
import type { Site } from './site.ts';

const MAX_BYTES = 256 * 1024;
/** The form of a site's name, which becomes a part of account names and Redis keys. */
const NAME = /^[a-z][a-z\d-]{0,31}$/;

const LINEAR_FALLBACK = 'enable-experimental-regexp-engine-on-excessive-backtracks';
const resetFlag = (): void => setFlagsFromString(`--no-${LINEAR_FALLBACK}`);

/** The addresses' patterns run in processes that all sites share, where one such as `(\w+-?)+$` would never end. */
function limitBacktracking(): void {
  setFlagsFromString(`--${LINEAR_FALLBACK}`);
  // The CLI saves its code cache as it exits, and V8 refuses a cache that was saved under other flags.
  process.off('exit', resetFlag).prependListener('exit', resetFlag);
}

export type SiteFile = { name: string; file: string } & (
  { provider: Provider; flaw?: undefined } | { provider?: undefined; flaw: string }
);

/** The user's own site files. Each is read again once it has changed, so that no restart is needed. */
export class SiteFolder {
  private readonly read = new Map<string, { version: string; result: SiteFile }>();

  constructor(
    private readonly folder: string,
    private readonly builtIn: Site[],
  ) {}

  get files(): SiteFile[] {
    return this.names().map((entry) => {
      const [name, file] = [entry.slice(0, -'.json'.length).toLowerCase(), join(this.folder, entry)];
      try {
        const { size, ino, mtimeMs, ctimeMs } = statSync(file);
        const version = [size, ino, mtimeMs, ctimeMs].join();
        if (this.read.get(file)?.version !== version) this.read.set(file, { version, result: this.load(name, file) });
        return this.read.get(file)!.result;
      } catch (error) {
        return { name, file, flaw: `it cannot be read (${errnoOf(error)})` };
      }
    });
  }

  private names(): string[] {
    if (!statSync(this.folder, { throwIfNoEntry: false })?.isDirectory()) return [];
    // Editors keep their locks and swap files under hidden names.
    return readdirSync(this.folder).filter((entry) => /^[^.].*\.json$/i.test(entry));
  }

  private load(name: string, file: string): SiteFile {
    try {
      if (!NAME.test(name))
        throw new SiteFileError("a site's name is a letter, and then at most 31 letters, digits and hyphens");
      const entry = statSync(file);
      if (!entry.isFile() || entry.size > MAX_BYTES) throw new SiteFileError('it is not a file of at most 256 KB');
      limitBacktracking();
      const known = this.builtIn.find((site) => site.name === name);
      return { name, file, provider: defineProvider(siteFrom(readText(file), name, known)) };
    } catch (error) {
      return { name, file, flaw: messageOf(error).replace(/\.$/, '') };
    }
  }
}
