import type { Rendered } from './render.ts';

const MIN_PROSE_CHARS = 80;
/** Calls that a page makes for its own workings, whose text is not its content. */
const WORKINGS =
  /consent|cookie|config|i18n|locale|translation|manifest|analytic|telemetry|track|session|token|auth\b/i;

/** Whether a string is written for people: long, and with the spaces or the letters of sentences. */
const isProse = (text: string): boolean =>
  text.length >= MIN_PROSE_CHARS && /(\p{L}+[,.]? ){6}|\p{Lo}{8}/u.test(text.slice(0, 500)) && !/^[[{]/.test(text);

function proseIn(body: string): string[] {
  const found: string[] = [];
  try {
    JSON.parse(body, (name, value: unknown) => {
      if (typeof value === 'string' && !WORKINGS.test(name) && isProse(value)) found.push(value);
      return value;
    });
  } catch {
    return [];
  }
  return found;
}

/** The prose of the call that has the most, as Markdown. Ids, tokens and settings are left out. */
export async function proseOfCalls(calls: Rendered['jsonCalls'], pageUrl: string): Promise<string> {
  const [richest = []] = calls
    .filter(({ url }) => !WORKINGS.test(URL.parse(url)?.pathname ?? ''))
    .map(({ body }) => [...new Set(proseIn(body))])
    .toSorted((a, b) => b.join('').length - a.join('').length);
  const { htmlToMarkdown } = await import('../extract/fragment.ts');
  return richest.map((text) => (/<\/\w+>/.test(text) ? htmlToMarkdown(text, pageUrl) : text)).join('\n\n');
}
