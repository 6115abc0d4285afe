import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { programFor, rememberProgram } from '../../../home/profile-program.ts';
import type { LocalProfile } from '../../../home/profiles.ts';
import { findDisplay, type Display } from '../../../home/programs.ts';
import { chromeAddress, launchChrome, type Launch } from '../chrome.ts';
import { recordBrowser } from './running.ts';

type Profile = Pick<LocalProfile, 'folder' | 'process'>;

/**
 * Readies a managed profile that is not running, and says how to start it. Chrome keeps the cookies that have no
 * expiry, as some logins are, only if it restores its last session. That session's tabs are not wanted, so they go.
 */
export function prepareLaunch({ folder }: Profile, chrome: string | null, display = findDisplay()): Launch {
  const program = programFor(folder, chrome);
  rmSync(join(folder, 'Default', 'Sessions'), { recursive: true, force: true });
  return { program, profileDir: folder, display, flags: ['--restore-last-session'] };
}

/** Starts a managed browser with a debugging port, as `cdp start` asks, and waits until that listens. */
export async function startWithPort(
  profile: Profile,
  chrome: string | null,
  port: number,
  display?: Display,
): Promise<void> {
  const launch = { ...prepareLaunch(profile, chrome, display), port };
  const browser = recordBrowser(profile, { ...(await launchChrome(launch)), link: 'port' });
  await chromeAddress(browser, profile.folder, launch.program);
  rememberProgram(launch);
}
