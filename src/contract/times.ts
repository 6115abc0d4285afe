// Times as people type and read them. This file loads no zod, so the command line may import it.

import { parseDuration } from './duration.ts';

export const SINCE_FORMS = 'a time such as 90m, 2h or "3 days ago", today, yesterday, a weekday, or an ISO date';

const weekdays = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];
const unitSeconds: [name: RegExp, seconds: number][] = [
  [/^sec(ond)?s?$|^s$/, 1],
  [/^min(ute)?s?$|^m$/, 60],
  [/^(hr|hour)s?$|^h$/, 3600],
  [/^days?$|^d$/, 86_400],
  [/^weeks?$|^w$/, 7 * 86_400],
  [/^months?$/, 30 * 86_400],
  [/^years?$|^y$/, 365 * 86_400],
];

const wordsOf = (text: string): string => text.trim().toLowerCase().replaceAll(/\s+/g, ' ');

/** The length of `2h`, `3 days ago`, `an hour` or `last week`, in milliseconds. */
function lengthOf(words: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?|an?\b|last\b) ?([a-z]+)(?: ago)?$/.exec(words) ?? [];
  const seconds = unitSeconds.find(([name]) => name.test(unit))?.[1];
  return seconds ? (/^\d/.test(amount!) ? Number(amount) : 1) * seconds * 1000 : parseDuration(words);
}

/** How many days ago a named day was. A weekday is the latest before today. */
function daysSince(words: string, today: Date): number {
  if (words === 'today' || words === 'yesterday') return Number(words === 'yesterday');
  const name = words.replace(/^last /, '');
  const weekday = weekdays.findIndex((one) => one === name || one.slice(0, 3) === name);
  return weekday < 0 ? NaN : ((today.getDay() - weekday + 6) % 7) + 1;
}

/** The moment that `--since` names, or NaN. Days, and dates with no offset, are those of this process's time zone. */
export function parseSince(text: string, now: number): number {
  const words = wordsOf(text);
  // With no time of day, `Date.parse` would take the date for UTC.
  if (/^\d{4}-/.test(words)) return Date.parse(/^\d{4}-\d\d(-\d\d)?$/.test(words) ? `${words}T00:00` : text.trim());
  const today = new Date(now);
  const midnight = new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysSince(words, today)).getTime();
  return Number.isNaN(midnight) ? now - lengthOf(words) : midnight;
}

/** `--since` as it means the same to an engine in any time zone. A length stays, for the store's clock to measure. */
export function withoutTimeZone(since: string): string {
  const time = parseSince(since, Date.now());
  return Number.isNaN(lengthOf(wordsOf(since))) && !Number.isNaN(time) ? new Date(time).toISOString() : since;
}

let latest: { timeZone: string | undefined; format: Intl.DateTimeFormat } | undefined;

/** The format of a time, which is slow to make. Swedish writes a time as ISO 8601 does, but with a space. */
function formatIn(timeZone: string | undefined): Intl.DateTimeFormat {
  if (!latest || latest.timeZone !== timeZone)
    latest = {
      timeZone,
      format: new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' }),
    };
  return latest.format;
}

export function isTimeZone(name: string): boolean {
  try {
    return !!formatIn(name);
  } catch {
    return false;
  }
}

let reader: { zone: string; format?: Intl.DateTimeFormat } | undefined;

/** Sets the time zone of whoever reads this process's text. With none, times stay in UTC, as programs expect. */
export function setTimeZone(zone: string | undefined): void {
  reader = zone === undefined ? undefined : { zone };
}

/** Renders a text for a reader in this time zone. */
export function inTimeZone(zone: string | undefined, render: () => string): string {
  const usual = reader;
  setTimeZone(zone);
  try {
    return render();
  } finally {
    reader = usual;
  }
}

/** An ISO time as a command's text gives it: in its reader's time zone if that is known, and else unchanged. */
export const timeText = (iso: string): string =>
  reader ? (reader.format ??= formatIn(isTimeZone(reader.zone) ? reader.zone : undefined)).format(new Date(iso)) : iso;

/** The heading and the cells of a table's column of times. */
export const timeColumn = {
  heading: (name: string): string => (reader ? name : `${name} (UTC)`),
  cell: (iso: string): string => timeText(iso).slice(0, 19).replace('T', ' '),
};

/** A time to the minute, for a heading. */
export const minuteText = (iso: string): string => `${timeColumn.cell(iso).slice(0, 16)}${reader ? '' : ' UTC'}`;
