import { join } from 'node:path';
import { SurfError } from '../base/errors.ts';
import { LOOPBACK_HOST } from '../base/loopback-guards.ts';
import { readOwnFile } from '../home/own-file.ts';
import type { Paths } from '../home/paths.ts';
import { port } from '../home/setting-types.ts';
import { defaultHome } from '../home/settings.ts';

/** The files that hold the helper's address. The one in /tmp is where the original tool's clients look. */
export const addressFiles = ({ home }: Paths): string[] => [
  join(home, 'kde-helper-url'),
  ...(home === defaultHome() ? ['/tmp/surf-kde-helper-url'] : []),
];

const badVariable = (message: string): SurfError =>
  new SurfError('bad_setting', message, { hint: 'Correct it or unset it.' });

export function portFromEnvironment(): number | undefined {
  const given = process.env.SURF_KDE_HELPER_PORT?.trim();
  const parsed = given ? port.parse(given) : undefined;
  if (given && parsed === undefined) throw badVariable(`SURF_KDE_HELPER_PORT must be ${port.expected}.`);
  return parsed;
}

/** The address in a file, unless it is absent or another user may have written it. */
export function addressIn(file: string): URL | undefined {
  try {
    return new URL(readOwnFile(file));
  } catch {
    return undefined;
  }
}

/** The helper's address, which ends in its token. A variable that names only the port gets the token from the file. */
export function helperAddress(paths: Paths): string | undefined {
  const saved = addressFiles(paths).map(addressIn).find(Boolean);
  const given = process.env.SURF_KDE_HELPER_URL?.trim();
  if (!given) {
    const number = portFromEnvironment();
    return saved?.href.replace(/\/$/, '') ?? (number ? `http://127.0.0.1:${number}` : undefined);
  }
  const url = URL.parse(given);
  if (url?.protocol !== 'http:') throw badVariable('SURF_KDE_HELPER_URL must be an http:// address.');
  const isSaved = url.pathname === '/' && LOOPBACK_HOST.test(url.host) && url.port === saved?.port;
  return (isSaved ? saved : url).href.replace(/\/+$/, '');
}
