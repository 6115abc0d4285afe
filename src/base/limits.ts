export const MAX_PROMPT_BYTES = 2 * 1024 * 1024;
export const MAX_INLINE_CONTEXT_CHARS = 60_000;
export const MAX_CONTEXT_FILE_BYTES = 2 * 1024 * 1024;
export const MAX_CONTEXT_BYTES = 32 * 1024 * 1024;
export const MAX_CONTEXT_FILES = 10_000;
export const MAX_SCHEMA_BYTES = 100_000;
export const MAX_BATCH_LINES = 10_000;
export const MAX_BATCH_BYTES = 64 * 1024 * 1024;
/** The context that all of a batch's rounds may store together. */
export const MAX_BATCH_CONTEXT_BYTES = 256 * 1024 * 1024;
/** What a batch's workbook may unpack to. */
export const MAX_WORKBOOK_BYTES = 128 * 1024 * 1024;
export const MAX_XLSX_CELL_CHARS = 32_767;
export const MAX_ATTACHMENTS = 10;
export const MAX_FILE_BYTES = 50 * 1024 * 1024;
/** The largest file that can go from one machine to another. It passes through Redis's memory. */
export const MAX_SHARED_FILE_BYTES = 16 * 1024 * 1024;
export const MAX_ARTIFACTS = 20;
export const MAX_ARTIFACT_BYTES = 100 * 1024 * 1024;
export const MAX_UNPACKED_BYTES = 500 * 1024 * 1024;
export const MAX_ZIP_ENTRIES = 20_000;
/** One line on a socket: a prompt or an answer, JSON-escaped, or a screenshot. */
export const MAX_MESSAGE_CHARS = 64 * 1024 * 1024;
/** How much of the end of an unfinished answer is passed to those who watch it. */
export const MAX_DRAFT_CHARS = 32_000;
/** The longest time that a timer of Node's can count, in whole days. */
export const MAX_DURATION_SECONDS = 24 * 86_400;
export const DEFAULT_PROVIDER = 'chatgpt';

/** Estimates tokens. It counts bytes, so that it roughly holds for other scripts than Latin too. */
export const tokensIn = (utf8: Uint8Array): number => Math.ceil(utf8.length / 4);
export const inMegabytes = (bytes: number): string => `${bytes / 1024 / 1024} MB`;

/** The most that one browser command prints. */
export const MAX_OUTPUT_BYTES = 8_000_000;

/** The most that a fetch reads of a page, and of a PDF, once it is decompressed. */
export const MAX_PAGE_BYTES = 25 * 1024 * 1024;
export const MAX_DOCUMENT_BYTES = 100 * 1024 * 1024;
export const DEFAULT_FETCH_TIMEOUT_MS = 30_000;
/** Where `surf fetch --json` cuts a page's content. */
export const DEFAULT_JSON_CONTENT_BYTES = 64 * 1024;
