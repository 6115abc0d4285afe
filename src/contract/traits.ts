import type { Route } from '../../machines/workflow/plan.ts';
import type { Topic } from './help-topics.ts';

/** Where a command's handler runs: in the caller's own process, in the daemon, or on a page in the worker. */
export type Runtime = 'caller' | 'daemon' | 'page';

/**
 * What a command does to the page, the browser or the store. Writing an output file does not count.
 * On a tab, `changes` waits its turn and `answers` (to a dialog) does not. A round's tab refuses both.
 */
type Effect = 'reads' | 'changes' | 'answers';

/**
 * Whether a command may run again when its outcome was lost in a crash.
 * - `safe`: running it twice does no harm, so clients and workflows both repeat it.
 * - `deduplicated`: the engine recognises the same request, so a client sends it again. A workflow does not.
 * - `asStep`: a second run leaves the same state, but would report no change. Only a workflow repeats it.
 * - `never`: the caller is told that the outcome is unknown.
 */
export type Repeat = 'safe' | 'deduplicated' | 'asStep' | 'never';

/** How a workflow runs the command as a step or, if it cannot be one, the reason that the user is given. */
type StepUse = Route | { refused: string };

/**
 * What a command or one of its fields reaches, from which its scope and a policy's verdict follow (see `needs.ts`).
 * - `rounds`: only rounds, runs and the engine's own state.
 * - `pages`: the browser's tabs and what they show, but no cookies, traffic or history.
 * - `web`: public addresses, without the user's logins.
 * - `filePages`: `file:` addresses in the browser.
 * - `otherSites`: sites that no guard can check, such as another site's cookies or a program's own requests.
 * - `host`: anything else on the engine's machine.
 */
export type Reach =
  | 'rounds'
  | 'pages'
  | 'web'
  | 'uploads'
  | 'files'
  | 'filePages'
  | 'scripts'
  | 'otherSites'
  | 'clipboardRead'
  | 'clipboardWrite'
  | 'host';

/** The facts that every command states, ours and other tools' alike. */
export interface Traits {
  topic: Topic;
  effect: Effect;
  repeat: Repeat;
  step: StepUse;
  /** By default `host`, which only the scope `full` may reach. */
  reaches?: Reach | ((input: Record<string, unknown>) => Reach);
}

export const mayResend = ({ repeat }: Pick<Traits, 'repeat'>): boolean =>
  repeat === 'safe' || repeat === 'deduplicated';
export const mayRepeatAsStep = ({ repeat }: Pick<Traits, 'repeat'>): boolean =>
  repeat === 'safe' || repeat === 'asStep';
