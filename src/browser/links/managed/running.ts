import type { ProcessId } from '../../../home/processes.ts';
import type { LocalProfile } from '../../../home/profiles.ts';

/** A managed browser that is running, as its pid file describes it. */
export interface RunningBrowser extends ProcessId {
  /** How it is reached. `none` is a window for signing in. Version 0.1.0 noted nothing, and always opened a port. */
  link?: 'extension' | 'pipe' | 'port' | 'none';
  /** The process that holds its pipe. */
  holder?: ProcessId;
  /** The build of the extension that it loaded. */
  build?: string;
  /** When a window for signing in may be closed to make way for rounds. */
  signInUntil?: number;
}

type Profile = Pick<LocalProfile, 'process'>;

export const runningBrowser = (profile: Profile): RunningBrowser | undefined => profile.process.living();

export const hasPort = ({ link = 'port' }: RunningBrowser): boolean => link === 'port';

export function recordBrowser(profile: Profile, browser: RunningBrowser): RunningBrowser {
  profile.process.write(browser);
  return browser;
}
