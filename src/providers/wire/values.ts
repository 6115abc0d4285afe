export type Tree = Record<string, unknown>;

export const isTree = (value: unknown): value is Tree => typeof value === 'object' && value !== null;

export const asText = (value: unknown): string | null => (typeof value === 'string' ? value : null);

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** Throws unless the bytes are UTF-8. */
export const textOf = (bytes: Uint8Array): string => utf8.decode(bytes);

/** Throws unless the bytes are JSON in UTF-8. */
export const jsonOf = (bytes: Uint8Array): unknown => JSON.parse(textOf(bytes));

export const pathOf = ({ url }: { url: string }): string => new URL(url).pathname;
