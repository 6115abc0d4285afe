/** What a search is for, and what it says of each result. Neither belongs in an answer. */
export const SEARCH = { query: 'a search of the web', snippet: 'An excerpt of a page that the search found.' };

export const TITLE = 'A title for the chat';

export const slugOf = (label: string | null | undefined): string => (label ?? '').toLowerCase().replaceAll(' ', '-');

export const unixSeconds = (at: number | undefined): number | null => (at === undefined ? null : Math.ceil(at / 1000));
