import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { findBrowser, findProgram } from './programs.ts';

/* A managed profile keeps to the program that made it. Another browser cannot decrypt its cookies, and so loses its logins. */

const recordIn = (profileDir: string): string => join(profileDir, 'surf-program');

/** The program that made the profile, if it is still installed. */
function makerOf(profileDir: string): string | undefined {
  const file = recordIn(profileDir);
  return existsSync(file) ? findProgram(readFileSync(file, 'utf8')) : undefined;
}

/** The program that opens a profile: the one in SURF_CHROME, or else its maker, or else the best that is installed. */
export const programFor = (profileDir: string, configured: string | null): string =>
  findBrowser(configured || (makerOf(profileDir) ?? null));

/** Records the program as the profile's maker, unless it has one. Call it once the program has proved that it starts. */
export function rememberProgram({ program, profileDir }: { program: string; profileDir: string }): void {
  if (!makerOf(profileDir)) writeFileSync(recordIn(profileDir), resolve(program));
}
