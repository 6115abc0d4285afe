/** Quotes any text as one word of a POSIX shell. */
export const shellQuote = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

export const flagOf = (field: string): string => `--${field.replaceAll('_', '-')}`;
