import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Paths } from './paths.ts';

/** The profile of Cursor's browser on a machine. No profile that a user adds has a dot in its name. */
export const cursorProfileOf = (machine: string): string => `cursor.${machine}`;
export const isCursorProfile = (name: string): boolean => name.startsWith('cursor.');

export const cursorFiles = ({ home }: Paths) => ({
  /** The bridge's address, as the last `cursor-browser.submit` gave it. */
  address: join(home, 'cursor', 'bridge.json'),
  /** The views that surf may have locked. */
  locks: join(home, 'cursor', 'locks.json'),
});

export const hasUsedCursor = (paths: Paths): boolean => existsSync(cursorFiles(paths).address);
