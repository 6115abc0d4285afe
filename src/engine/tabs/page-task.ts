import type { Policy } from '../../contract/policy.ts';
import type { Settings } from '../../home/settings.ts';

/** What the daemon asks of the worker, over their socket. */
export interface PageTask {
  command: string;
  /** The command's input, already parsed. */
  input: object;
  tabId: number;
  targetId: string;
  profile: string;
  pressRaises: boolean;
  /** If another extension's frame cut the first attempt short: the tab's address before that attempt. */
  cutShortFrom?: string;
  hidesSecrets?: boolean;
  /** The home's policy and the caller's. The daemon enforces them; the worker only keeps refused pages' logs back. */
  policies: Policy[];
  /** The session that the caller named, by a flag or by SURF_SESSION. */
  session?: string;
  hasSecretInput?: boolean;
  /** An action waits for the site's answer to each write that it sets off, as a playbook's must. */
  awaitsWrites?: boolean;
  /** The tab's recording, the folder of all recordings, and whether the command is by the session that records. */
  recording?: { id: string; records: string; isOwn: boolean };
  settings: Settings;
}

/** The update by which the worker tells the daemon of `endTurn`. It goes no further. */
export const ONLY_READS_NOW = 'surf.onlyReadsNow';

/** The update by which the worker says that the page has opened a tab. */
export const OPENED_TAB = 'opened a tab';
