import which from 'which';
import { SurfError } from '../base/errors.ts';
import { browserPrograms, programOfApp } from './browsers.ts';

export { findRedis } from './redis-server.ts';

export function findProgram(...names: string[]): string | undefined {
  for (const name of names) {
    const found = which.sync(name, { nothrow: true });
    if (found) return found;
  }
  return undefined;
}

export function findBrowser(configured: string | null): string {
  const found = findProgram(...(configured ? [programOfApp(configured)] : browserPrograms()));
  if (found) return found;
  throw new SurfError(
    'browser_missing',
    configured
      ? `SURF_CHROME names ${configured}, which is not a program.`
      : 'No Chrome, Chromium, Brave, Edge or Vivaldi was found.',
  );
}

export type Display = 'screen' | 'xvfb' | 'headless';

export function findDisplay(): Display {
  if (process.platform === 'darwin' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY) return 'screen';
  return findProgram('xvfb-run') && findProgram('xauth') ? 'xvfb' : 'headless';
}

export const HEADLESS_WARNING =
  'There is no display, so the browser runs headless, which sites often refuse. Install Xvfb: sudo apt-get install xvfb xauth';
