import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const PINS = join(import.meta.dirname, 'pins');

type Part = 'contract' | 'records' | 'redis' | 'files' | 'shown' | 'site';

/** Oldest first. */
export const pinnedVersions = (): string[] =>
  (existsSync(PINS) ? readdirSync(PINS) : [])
    .filter((name) => /^\d/.test(name))
    .toSorted((one, other) => one.localeCompare(other, 'en', { numeric: true }));

export const readPin = (version: string, part: Part): any =>
  JSON.parse(readFileSync(join(PINS, version, `${part}.json`), 'utf8'));

/** One entry a line, so that a diff names what has changed. */
export function writePin(version: string, parts: Record<Part, object>): void {
  mkdirSync(join(PINS, version), { recursive: true });
  for (const [part, entries] of Object.entries(parts)) {
    const lines = Object.entries(entries).map((entry) => entry.map((half) => JSON.stringify(half)).join(': '));
    writeFileSync(join(PINS, version, `${part}.json`), `{\n${lines.join(',\n')}\n}\n`);
  }
}
