import { REDACTED, redactUrl } from '../base/secrets/redact.ts';
import { RingBuffer } from '../browser/sessions/inspect/ring-buffer.ts';
import type { Command } from '../contract/define.ts';
import { fieldsOf, type FieldSchema } from '../contract/describe.ts';
import type { ActivityEntry } from '../contract/engine/activity.ts';
import { MAX_ACTIVITY } from '../contract/page/inspect-limits.ts';
import { targetFields } from '../contract/tabs/fields.ts';
import type { Call } from './services.ts';

export type NotedTab = Parameters<NonNullable<Call['noteTab']>>[0];
type EndedCommand = Pick<ActivityEntry, 'line' | 'asked_by' | 'outcome' | 'failed'> & { started: Date; tab?: NotedTab };
type Fields = Record<string, unknown>;

/** A key that types no character, such as Enter or ctrl+a. Any other key could be part of a password. */
export const NAMED_KEY = /^(\w+\+)*[a-z]\w+$|^(ctrl|control|cmd|meta|alt)\+.$/i;
const MAX_VALUE_CHARS = 500;

/** The latest browser commands. The list is kept only in memory, so it is empty when the engine starts. */
export const activityLog = new RingBuffer<ActivityEntry & { title: string }>(MAX_ACTIVITY);

const quote = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word));

/** A value as `activity` shows it. Text is left out unless its field is declared harmless, since it can be a password. */
function valueText({ isPlain, isKey, path, enum: choices }: FieldSchema, value: unknown): string {
  if (typeof value === 'number') return String(value);
  if (typeof value !== 'string' || value.length > MAX_VALUE_CHARS) return REDACTED;
  return isPlain || choices || path === 'out' || (isKey && NAMED_KEY.test(value)) ? quote(redactUrl(value)) : REDACTED;
}

/** The command with the flags that were given, other than those that name the tab. */
export function commandLineOf(command: Command, given: unknown, input: Fields): string {
  const flags = Object.entries(input).flatMap(([field, value]) => {
    const [flag, schema] = [field.replaceAll('_', '-'), fieldsOf(command)[field]];
    const namesTab = command.input.shape[field] === (targetFields as Fields)[field];
    if (!schema || namesTab || (given as Fields)[field] === undefined) return [];
    if (typeof value !== 'boolean') return [value].flat().map((one) => `--${flag} ${valueText(schema, one)}`);
    return value === schema.default ? [] : `--${value ? '' : 'no-'}${flag}`;
  });
  return [command.name, ...flags].join(' ');
}

/** Adds a command that has just ended, and tells whoever follows the list. */
export function addActivity({ line, asked_by, started, tab, outcome, failed }: EndedCommand): void {
  const entry = {
    time: started.toISOString(),
    line,
    asked_by,
    is_whole: !line.includes(REDACTED),
    tab_id: tab?.id ?? null,
    url: tab ? redactUrl(tab.url.slice(0, MAX_VALUE_CHARS)) : null,
    title: tab ? redactUrl(tab.title.slice(0, MAX_VALUE_CHARS)) : '',
    outcome,
    failed,
    ms: Date.now() - started.getTime(),
  };
  activityLog.add(entry);
  activityLog.announce(entry);
}
