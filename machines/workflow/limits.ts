const MEGABYTE = 1024 * 1024;

export const MAX_DEFINITION_BYTES = 4 * MEGABYTE;
/** The most steps in a definition, those of its sub-workflows included. */
export const MAX_WRITTEN_STEPS = 20_000;
export const MAX_NESTING = 16;
export const MAX_VARIABLES = 1000;
export const MAX_ITERATIONS = 100_000;
/** The most steps that a run executes. */
export const MAX_TAKEN_STEPS = 1_000_000;
/** Branches under way at once, in a whole run. A fan-out that would pass this takes its branches singly. */
export const MAX_BRANCHES = 64;
export const MAX_RETRIES = 100;
export const MAX_BACKOFF_MS = 3_600_000;
export const MAX_VALUE_BYTES = 16 * MEGABYTE;
export const MAX_RUN_BYTES = 1024 * MEGABYTE;
export const MAX_MATCH_MS = 2000;
export const MAX_ANSWER_CHARS = 200_000;
/** How often a step that is safe to repeat may be cut off before it fails. */
export const MAX_CRASHES = 10;
