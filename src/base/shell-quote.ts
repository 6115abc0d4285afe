/** As one word of a POSIX shell, whatever it holds. */
export const shellWord = (word: string): string => `'${word.replaceAll("'", String.raw`'\''`)}'`;

export const flagOf = (field: string): string => `--${field.replaceAll('_', '-')}`;
