const TOKEN = /[\p{L}\p{N}\p{M}]+/gu;
/** A word in camel or snake case, such as a field's name or an event's type, or a field's number. */
const NAME = /^(?:[a-z_]{1,24}(?:[A-Z][a-z]{1,20}){0,5}|[A-Z_]{1,40}|\d{1,3})$/;
/** An IP address, a telephone number or a coordinate. */
const DIGIT_GROUPS = /\d[.-]\d/;
const MAX_PLAIN_NUMBER = 999;

const lettersOf = (text: string): string => text.match(TOKEN)?.join('') ?? '';

/**
 * Decides what stays of each string and number in the traffic: pieces of our own prompt and its answer, and the words
 * that `isKept` accepts. Any other word is blotted out in prose, and elsewhere replaced by a counter, so that equal ids
 * stay equal.
 */
export class Masker {
  /** Every word that `isKept` was asked about. */
  readonly words = new Set<string>();
  private readonly pseudonyms = new Map<string, string>();
  private readonly countByLength = new Map<number, number>();
  private readonly ourLetters: string;
  private readonly ourWords: Set<string>;

  constructor(
    ourTexts: readonly string[],
    private readonly nonce: string,
    private readonly isKept: (word: string) => boolean,
  ) {
    this.ourLetters = ourTexts.map(lettersOf).join(' ');
    this.ourWords = new Set(ourTexts.join(' ').match(TOKEN));
  }

  /** Whether the text is a piece of our prompt or its answer. */
  isOurs(text: string): boolean {
    return this.ourLetters.includes(lettersOf(text));
  }

  text(text: string): string {
    if (this.isOurs(text)) return text;
    const [isProse, hasNonce] = [/\S\s+\S/.test(text), text.includes(this.nonce)];
    const masked = (word: string): string => {
      if (hasNonce && this.ourWords.has(word)) return word;
      if (this.keeps(word)) return word;
      return isProse ? 'x'.repeat(word.length) : this.pseudonym(word);
    };
    // Without its `@`, what is left of an e-mail address cannot be taken for one.
    return text.replaceAll(TOKEN, masked).replaceAll('@', '_');
  }

  /** A key, or a value that names a kind of thing. It is kept if it looks like a programmer's name. */
  name(name: string): string {
    const isName = name.split(/[./-]/).every((part) => !part || NAME.test(part)) && !DIGIT_GROUPS.test(name);
    return isName ? name : this.text(name);
  }

  /** Small whole numbers are flags and indexes. Others may be ids, times or coordinates. */
  number(value: number | bigint): number {
    const isWhole = typeof value === 'bigint' || Number.isInteger(value);
    if (!isWhole) return 0;
    const digits = BigInt(value).toString();
    if (Math.abs(Number(value)) <= MAX_PLAIN_NUMBER || this.keeps(digits)) return Number(value);
    return Number(this.pseudonym(digits.replace('-', '').slice(0, 15)));
  }

  private keeps(word: string): boolean {
    this.words.add(word);
    return this.isKept(word);
  }

  /** It has the word's length where that is enough, and is valid as hex, and as a number if the word was one. */
  private pseudonym(word: string): string {
    if (!this.pseudonyms.has(word)) {
      const count = (this.countByLength.get(word.length) ?? 0) + 1;
      this.countByLength.set(word.length, count);
      this.pseudonyms.set(word, (/^\d+$/.test(word) ? '1' : 'a') + String(count).padStart(word.length - 1, '0'));
    }
    return this.pseudonyms.get(word)!;
  }
}
