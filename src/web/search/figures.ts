import { fold } from './words.ts';

/** A number, a version or a date. */
export type Figure = { text: string } & (
  | { kind: 'number'; digits: string[]; scale: number; tolerance: number; unit: string | undefined }
  | { kind: 'version'; version: string }
  /** `readings` has two where the day and the month could be either way round. */
  | { kind: 'date'; readings: DateParts[] }
);

interface DateParts {
  year?: number;
  month: number;
  day?: number;
}

/** A language's own words for months and for large numbers. */
interface Vocabulary {
  months: Map<string, number>;
  scales: Map<string, number>;
  decimalMark: string;
  pattern: RegExp;
}

const UNITS =
  'zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen'.split(
    ' ',
  );
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const ORDINALS = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ');
const SPELT = String.raw`\b(?:(?:${TENS.join('|')})(?:[- ](?:${UNITS.slice(1, 10).join('|')}))?|${[...UNITS, ...ORDINALS].join('|')})\b`;
/** Spelt numbers that are as often only a manner of speaking. A page may hold them, but a claim does not state them. */
const LOOSE = new RegExp(`^(?:zero|one|two|${ORDINALS.join('|')})$`);
const HEDGE =
  /(?:about|around|roughly|nearly|almost|approximately|over|under|than|some|etwa|rund|environ|cerca de|около|약|約|约|[~≈]) ?\p{Sc}?$/u;
const HEDGED_SHARE = 0.1;
/** The symbols of units that are written in only one way, so that two which differ are two units. */
const UNIT_SYMBOL = /^ ?(%|(?:[mk]?g|[kcm]m|ml|[kmgt]b|[kmg]hz|[kmg]wh?|°[cf])(?![\p{L}\d]))/u;
const SHORT_SCALES = { k: 1e3, m: 1e6, mn: 1e6, b: 1e9, bn: 1e9, tn: 1e12, hundred: 100, 천: 1e3, 千: 1e3 };

const anyOf = (words: Iterable<string>): string => [...words].toSorted((a, b) => b.length - a.length).join('|');
const firstWordOf = (text: string): string => /\p{L}[\p{L}\p{M}]*/u.exec(fold(text))?.[0] ?? '';

function monthsOf(locale: string): [string, number][] {
  return (['long', 'short'] as const).flatMap((month) =>
    // Some languages inflect a month's name beside a day.
    [undefined, 'numeric' as const].flatMap((day) => {
      const format = new Intl.DateTimeFormat(locale, { month, day, calendar: 'gregory' });
      return Array.from({ length: 12 }, (_, index): [string, number] => {
        const name = format.formatToParts(new Date(2001, index, 15)).find(({ type }) => type === 'month')!.value;
        return [/\d/.test(name) ? '' : firstWordOf(name), index + 1];
      });
    }),
  );
}

function scalesOf(locale: string): [string, number][] {
  return (['long', 'short'] as const).flatMap((compactDisplay) => {
    const format = new Intl.NumberFormat(locale, { notation: 'compact', compactDisplay, numberingSystem: 'latn' });
    const samples = [1e3, 1e4, 1e6, 1e8, 1e9, 1e12].flatMap((scale) => [scale, 2 * scale, 5 * scale]);
    return samples.map((sample): [string, number] => {
      const written = format.format(sample);
      return [
        written.trim().split(/\s/).length > 2 ? '' : firstWordOf(written),
        sample / Number(written.replaceAll(/\D/g, '')),
      ];
    });
  });
}

function vocabularyFor(language: string): Vocabulary {
  const named = (entries: [string, number][]): Map<string, number> => new Map(entries.filter(([name]) => name));
  const months = named([['sept', 9], ...monthsOf('en'), ...monthsOf(language)]);
  const scales = named([...Object.entries(SHORT_SCALES), ...scalesOf('en'), ...scalesOf(language)]);
  const month = String.raw`(?<!\p{L})(?:${anyOf(months.keys())})(?!\p{L})`;
  const day = String.raw`(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er)?(?![\p{L}\d%]|[.,:]\d)`;
  const year = String.raw`,? (?:de |of )?[12]\d{3}(?!\d)`;
  // Elsewhere, a space between digits is more often the gap between two cells.
  const groupsWithSpace = /\s/.test(new Intl.NumberFormat(language).format(1e6)) || language === 'spa';
  const spaced = groupsWithSpace ? String.raw`\d{1,3}(?: \d{3}){1,5}(?:,\d+)?(?!\d)|` : '';
  const forms = [
    String.raw`(?<ymd>[12]\d{3}(?:-\d\d?-\d\d?|/\d\d?/\d\d?|\.\d\d\.\d\d| ?[년年] ?\d\d? ?[월月](?: ?\d\d? ?[일日])?)(?!\d))`,
    String.raw`(?<md>\d\d? ?[월月] ?\d\d? ?[일日])`,
    String.raw`(?<dmy>\d\d?[./]\d\d?[./][12]\d{3}(?!\d))`,
    String.raw`(?<named>${day}\.? (?:de |of )?${month}(?:\.?${year})?|${month}\.?(?: ${day}(?:${year})?|${year}))`,
    String.raw`(?<number>${spaced}\d+(?:[.,]\d+){0,8}|${SPELT})(?:[ -]?(?<scale>${anyOf(scales.keys())})(?![\p{sc=Latin}\p{sc=Cyrillic}]))?`,
  ];
  const decimalMark = new Intl.NumberFormat(language).format(1.5).includes(',') ? ',' : '.';
  return { months, scales, decimalMark, pattern: new RegExp(forms.join('|'), 'gu') };
}

const vocabularies = new Map<string, Vocabulary>();

function speltValue(words: string): number {
  const valueOf = (word: string): number =>
    TENS.includes(word)
      ? 20 + 10 * TENS.indexOf(word)
      : Math.max(UNITS.indexOf(word), ORDINALS.indexOf(word) + 1 || -1);
  return words.split(/[- ]/).reduce((sum, word) => sum + valueOf(word), 0);
}

/** What a number may mean, with a point for its decimals. `1.200` may be either: the language's reading is first. */
function digitsOf(number: string, decimalMark: string): string[] {
  if (!/^\d/.test(number)) return [String(speltValue(number))];
  const [, whole, decimals] = /^(.*?)(?:[.,](\d+))?$/.exec(number)!;
  const ungrouped = whole!.replaceAll(/\D/g, '').replace(/^0+(?=\d)/, '');
  if (decimals === undefined) return [ungrouped];
  const asDecimal = /^0+$/.test(decimals) ? ungrouped : `${ungrouped}.${decimals}`;
  if (decimals.length !== 3 || ungrouped === '0') return [asDecimal];
  const asWhole = ungrouped + decimals;
  const isDecimalMark = number.at(-4) === decimalMark;
  if (/\D/.test(whole!)) return [whole!.includes(number.at(-4)!) || !isDecimalMark ? asWhole : asDecimal];
  return isDecimalMark ? [asDecimal, asWhole] : [asWhole, `${ungrouped}.${decimals}`];
}

/** How far a page's number may be from this one, which may be rounded. A bare `3.1` may be a version, and is exact. */
function toleranceOf({ 0: text, index, input }: RegExpExecArray, digits: string, scale: number): number {
  const before = input.slice(Math.max(0, index - 20), index);
  const isAmount = scale > 1 || /\p{Sc} ?$/u.test(before) || /^ ?(%|per ?cent)/.test(input.slice(index + text.length));
  const rounding = isAmount ? (0.5 * scale) / 10 ** (digits.split('.')[1]?.length ?? 0) : 0;
  if (!HEDGE.test(before) || isYear(digits)) return rounding;
  // "About 375,000" may be a thousand out, and "about 500,000" a tenth.
  const lastPlace = 10 ** (/^\d+?(0*)$/.exec(digits)?.[1]!.length ?? -Infinity);
  return Math.max(2 * rounding, scale * Math.min(lastPlace, HEDGED_SHARE * Number(digits)));
}

/** The sign of a number's currency, or the symbol of its unit. */
const unitOf = ({ 0: text, index, input }: RegExpExecArray): string | undefined =>
  /[$€£¥₹₩]/.exec(input[index - 1] ?? '')?.[0] ??
  UNIT_SYMBOL.exec(input.slice(index + text.length, index + text.length + 5))?.[1];

const isYear = (digits: string): boolean => /^(19|20)\d\d$/.test(digits);

function figureOf(match: RegExpExecArray, { months, scales, decimalMark }: Vocabulary): Figure {
  const [text] = match;
  const { ymd, md, dmy, named, number = '', scale: scaleWord = '' } = match.groups!;
  const parts = text.match(/\d+/g)?.map(Number) ?? [];
  const [first, second, third] = parts as [number, number, number?];
  const date = (...readings: DateParts[]): Figure => ({ text, kind: 'date', readings });
  if (ymd) return date({ year: first, month: second, day: third });
  if (md) return date({ month: first, day: second });
  if (dmy) return date({ year: third, month: second, day: first }, { year: third, month: first, day: second });
  if (named) {
    const name = named.match(/[\p{L}\p{M}]+/gu)!.find((word) => months.has(word))!;
    return date({ year: parts.find((one) => one > 31), month: months.get(name)!, day: parts.find((one) => one <= 31) });
  }
  if (/^\d+(\.\d+){2,}$/.test(number) && !/^\d{1,3}(\.\d{3})+$/.test(number))
    return { text: number, kind: 'version', version: number };
  const [digits, scale] = [digitsOf(number, decimalMark), scales.get(scaleWord) ?? 1];
  return { text, kind: 'number', digits, scale, tolerance: toleranceOf(match, digits[0]!, scale), unit: unitOf(match) };
}

/** The figures of a folded text, and the text without them. */
export function splitFigures(text: string, language: string): { figures: Figure[]; rest: string } {
  if (!vocabularies.has(language)) vocabularies.set(language, vocabularyFor(language));
  const vocabulary = vocabularies.get(language)!;
  const figures = [...text.matchAll(vocabulary.pattern)].map((match) => figureOf(match, vocabulary));
  return { figures, rest: text.replaceAll(vocabulary.pattern, ' ') };
}

export const isStated = ({ text }: Figure): boolean => !LOOSE.test(text);

/** Whether a figure is a date or a year. A page gives one once, in its byline, for all that it says. */
export const isTime = (figure: Figure): boolean => figure.kind === 'date' || isYear(figure.text);

/** Whether a page's figure, `held`, bears out the one that is `wanted`. */
export function bearsOut(held: Figure, wanted: Figure): boolean {
  if (wanted.kind === 'date') {
    const agrees = (want: DateParts, { year, month, day }: DateParts): boolean =>
      want.month === month && (want.day ?? day) === day && (!want.year || !year || want.year === year);
    return held.kind === 'date' && wanted.readings.some((want) => held.readings.some((one) => agrees(want, one)));
  }
  const forms = wanted.kind === 'version' ? [wanted.version] : wanted.digits;
  if (held.kind === 'version') return forms.some((form) => `${held.version}.`.startsWith(`${form}.`));
  if (wanted.kind === 'version') return false;
  if (held.kind === 'date')
    return held.readings.some(({ year, day }) => forms.includes(String(year)) || forms.includes(String(day)));
  if (held.unit && wanted.unit && held.unit !== wanted.unit) return false;
  // In "5 to 6 million", the first number has no scale of its own.
  const mayShareScale = held.scale === wanted.scale || held.scale === 1 || wanted.scale === 1;
  if (mayShareScale && forms.some((form) => held.digits.includes(form))) return true;
  const distance = Math.abs(Number(forms[0]) * wanted.scale - Number(held.digits[0]) * held.scale);
  return (wanted.tolerance > 0 || held.scale > 1) && distance <= wanted.tolerance + 1e-6;
}
