import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { localTimeZone } from '../../src/cli/time-zone.ts';
import { inTimeZone, parseSince, timeText, withoutTimeZone } from '../../src/contract/times.ts';

afterEach(() => void vi.unstubAllEnvs());

// A Monday morning in New York, the day after the clocks went forward.
const now = Date.parse('2027-03-15T14:00:00Z');

test.for([
  ['90m', '2027-03-15T12:30'],
  ['45', '2027-03-15T13:59:15'],
  ['2 Hours ago', '2027-03-15T12:00'],
  ['an hour', '2027-03-15T13:00'],
  ['last week', '2027-03-08T14:00'],
  ['today', '2027-03-15T04:00'],
  ['Yesterday', '2027-03-14T05:00'],
  ['fri', '2027-03-12T05:00'],
  ['last monday', '2027-03-08T05:00'],
  ['2027-01-31', '2027-01-31T05:00'],
  ['2027-01-31 09:30', '2027-01-31T14:30'],
  ['2027-01-31T09:30:00Z', '2027-01-31T09:30'],
])('--since %s', ([given, utc]) => {
  vi.stubEnv('TZ', 'America/New_York');
  expect(parseSince(given!, now)).toBe(Date.parse(`${utc}Z`));
});

test('what is no time, or could be two, is refused', () => {
  for (const given of ['soon', 'tomorrow', '01/02/2027', '-2h', '2027-13-01', 'as', ''])
    expect(parseSince(given, now), given).toBeNaN();
  fc.assert(
    fc.property(fc.string(), (given) => !(parseSince(given, now) > now) || given.includes('-')),
    { seed: 1 },
  );
});

test('a day is fixed by the caller, and a length is left to the engine', () => {
  vi.stubEnv('TZ', 'Asia/Tokyo');
  expect(['2027-01-31', '2  hours', 'soon'].map(withoutTimeZone)).toEqual([
    '2027-01-30T15:00:00.000Z',
    '2  hours',
    'soon',
  ]);
});

test("a time is local only for a reader's zone", () => {
  const time = '2027-03-15T14:00:00.000Z';
  expect([inTimeZone('Asia/Kolkata', () => timeText(time)), timeText(time)]).toEqual(['2027-03-15 19:30:00', time]);
});

test.for([undefined, 'Asia/Tokyo', ':Europe/Berlin', 'America/Argentina/Salta', 'Etc/GMT+5', 'UTC', 'Japan'])(
  "a terminal's times are those of its own clock, with TZ as %s",
  (zone) => {
    vi.stubEnv('TZ', zone);
    const time = '2027-07-15T14:00:00.000Z';
    expect(inTimeZone(localTimeZone(), () => timeText(time))).toBe(new Date(time).toLocaleString('sv-SE'));
  },
);
