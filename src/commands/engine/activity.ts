import { RingBuffer } from '../../browser/sessions/inspect/ring-buffer.ts';
import { isBrowserCommand } from '../../contract/browser-commands.ts';
import type { ActivityEntry } from '../../contract/engine/activity.ts';
import { targetFields } from '../../contract/tabs/fields.ts';
import type { Command } from '../../contract/define.ts';
import { failureOf } from '../../base/errors.ts';
import { MAX_ACTIVITY } from '../../contract/page/inspect-limits.ts';
import { REDACTED, redactUrl } from '../../base/secrets/redact.ts';
import { writePrivately } from '../../base/files.ts';
import type { Call, Handler } from '../../engine/services.ts';

type Seen = Parameters<NonNullable<Call['noteTab']>>[0];
type Fields = Record<string, unknown>;

/** Any other text is left out: what is typed, pasted, run or uploaded can be a password. */
const PLAIN_TEXT =
  /^(url|urls|target|ref|selector|into|from|to|role|label|name|id|match|query|filter|output|device|preset|direction|level|action|by|state|format|words)$/;
/** A key that types a character may be part of one. */
const NAMED_KEY = /^(\w+\+)*[a-z]\w+$|^(ctrl|control|cmd|meta|alt)\+.$/i;
/** A batch's commands are listed in its place. */
const UNLISTED = ['activity', 'batch', 'tab.list', 'focus.state'];
/** The text that these take is the page's own. */
const LOOKS = /^(wait|search|scroll|frame\.switch)/;
const MAX_VALUE_CHARS = 500;

/** In memory alone, so it starts again with the engine. */
const steps = new RingBuffer<ActivityEntry & { title: string }>(MAX_ACTIVITY);

const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word));

function shown(name: string, field: string, value: unknown): string {
  if (typeof value === 'number') return String(value);
  if (typeof value !== 'string' || value.length > MAX_VALUE_CHARS) return REDACTED;
  return LOOKS.test(name) || PLAIN_TEXT.test(field) || (field === 'key' && NAMED_KEY.test(value))
    ? quoted(redactUrl(value))
    : REDACTED;
}

/** The flags that were given, other than those that name the tab. */
function lineOf({ name, input: { shape } }: Command, given: Fields, parsed: Fields): string {
  const flags = Object.entries(parsed).flatMap(([field, value]) => {
    if (given[field] === undefined || shape[field] === (targetFields as Fields)[field]) return [];
    const flag = field.replaceAll('_', '-');
    if (typeof value !== 'boolean') return [value].flat().map((one) => `--${flag} ${shown(name, field, one)}`);
    return value === shape[field].safeParse(undefined).data ? [] : `--${value ? '' : 'no-'}${flag}`;
  });
  return [name, ...flags].join(' ');
}

/** Runs a command and, if it is a browser command and no part of another, lists it once it has ended. */
export function listed<Result>(
  command: Command,
  [given, parsed]: [unknown, Fields],
  { signal, noteTab, unlisted }: Pick<Call, 'signal' | 'noteTab' | 'unlisted'>,
  run: (noteTab: Call['noteTab']) => Promise<Result>,
): Promise<Result> {
  if (noteTab || unlisted || !isBrowserCommand(command) || UNLISTED.includes(command.name)) return run(noteTab);
  let tab: Seen | undefined;
  const outcome = run((seen) => (tab = seen));
  const started = new Date();
  const list = (word: string, failed: boolean): void => {
    const line = lineOf(command, given as Fields, parsed);
    const step = {
      time: started.toISOString(),
      line,
      is_whole: !line.includes(REDACTED),
      tab_id: tab?.id ?? null,
      url: tab ? redactUrl(tab.url.slice(0, MAX_VALUE_CHARS)) : null,
      title: tab ? redactUrl(tab.title.slice(0, MAX_VALUE_CHARS)) : '',
      outcome: word,
      failed,
      ms: Date.now() - started.getTime(),
    };
    steps.add(step);
    steps.announce(step);
  };
  outcome.then(
    (result) => list((result as { verdict?: string } | undefined)?.verdict ?? 'ok', false),
    (error: unknown) =>
      list(signal.aborted && failureOf(error).code === 'internal' ? 'interrupted' : failureOf(error).code, true),
  );
  return outcome;
}

/** Commands that all went to one tab can be replayed in any. */
function scriptOf(chosen: ActivityEntry[]): string {
  const namesTabs = new Set(chosen.flatMap(({ tab_id }) => tab_id ?? [])).size > 1;
  const lines = chosen.map(({ line, tab_id, failed, is_whole }) => {
    const mark = failed ? '# failed · ' : is_whole ? '' : '# secret · ';
    return `${mark}${line}${namesTabs && tab_id !== null ? ` --tab-id ${tab_id}` : ''}\n`;
  });
  return lines.join('');
}

const activity: Handler<'activity'> = async ({ tab = '', match = tab, limit, follow, batch }, call) => {
  const viewsOf = ({ title, ...step }: (typeof steps.items)[number]): ActivityEntry[] => {
    const words = `${step.url}\n${title}\n${step.line}`.toLowerCase();
    return `id:${step.tab_id}` === match || words.includes(match.toLowerCase()) ? [step] : [];
  };
  const chosen = steps.items.flatMap(viewsOf).slice(-limit);
  if (batch) await writePrivately(batch, scriptOf(chosen));
  if (follow) {
    for (const step of chosen) call.update(step);
    await steps.follow((step) => viewsOf(step).forEach((view) => call.update(view)), call.signal);
  }
  return { steps: chosen };
};

export const activityHandlers = { activity };
