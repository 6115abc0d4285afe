import { SurfError } from '../../../src/base/errors.ts';
import { RingBuffer } from '../../../src/browser/sessions/inspect/ring-buffer.ts';
import { MAX_ACTIVITY } from '../../../src/contract/page/inspect-limits.ts';
import type { Draft } from '../../../src/contract/page/recording.ts';
import { RecordedArguments } from '../../../src/playbooks/arguments.ts';
import { draftOf } from '../../../src/playbooks/draft.ts';
import type { PageCall } from '../page-call.ts';
import { knowsSecretsOf } from './capture.ts';
import { eventsOf, leftOut, type Action } from './steps.ts';

interface RecentCommand {
  name: string;
  at: number;
  targetId: string;
  session: string | undefined;
  /** Where the tab was before it. */
  url: string;
  /** Null for a command that may write. A text says what could not be recorded. */
  actions: Action[] | string | null;
}

/** The latest commands, for `pb save --from-recent`. Like `activity`, they are kept only in memory. */
export const recentCommands = new RingBuffer<RecentCommand>(MAX_ACTIVITY);

/** Makes a read of a session's recent commands in one tab. */
export function draftOfRecent({ tab, tabId, task }: PageCall, sinceMs: number): Draft {
  const commands = recentCommands.items.filter(
    ({ targetId, session, at }) => targetId === tab.targetId && session === task.session && at >= Date.now() - sinceMs,
  );
  const write = commands.findLast(({ actions }) => actions === null);
  if (write) {
    const seconds = Math.floor((Date.now() - write.at) / 1000);
    throw new SurfError('not_a_read', `Tab ${tabId} ran ${write.name} ${seconds} s ago, which may change something.`, {
      hint: 'Give a shorter time, or record it: surf pb record start SITE --op OP',
    });
  }
  if (commands.length === 0)
    throw new SurfError('nothing_recorded', `Tab ${tabId} has run no read or navigation in that time.`, {
      hint: 'Run the commands, then save them. They are forgotten when the engine stops.',
    });
  const args = new RecordedArguments();
  args.isKnownSecret = knowsSecretsOf(tab);
  const { url } = commands[0]!;
  const start: Action[] = /^https?:/.test(url)
    ? [{ tool: 'go', effect: 'moves', args: { url }, targets: {}, frames: [] }]
    : [];
  const events = [start, ...commands.map(({ actions }) => actions!)].flatMap((actions) =>
    typeof actions === 'string' ? leftOut(actions) : actions.flatMap((action) => eventsOf(action, args)),
  );
  return draftOf([...args.takeChanges(), ...events]);
}
