import { errors, type ErrorCode } from './error-codes.ts';

export interface Failure {
  code: ErrorCode;
  message: string;
  hint: string;
  details: Record<string, unknown>;
}

interface FailureOptions {
  /** `id`, `provider`, `conversation_url` and `step` also fill in the hint. */
  details?: { id?: string; provider?: string; conversation_url?: string; step?: number; [name: string]: unknown };
  hint?: string;
}

export function failure(code: ErrorCode, message: string, { details = {}, hint }: FailureOptions = {}): Failure {
  const words: Record<string, string | undefined> = {
    ID: details.id,
    PROVIDER: details.provider,
    URL: details.conversation_url,
    STEP: details.step?.toString(),
  };
  const filled = hint ?? errors[code].hint.replaceAll(/\b(ID|PROVIDER|URL|STEP)\b/g, (word) => words[word] ?? word);
  return { code, message, hint: filled, details };
}

/** A failure as a thrown error. Its `cause` stays in this process: only `failure` is stored or sent to a caller. */
export class SurfError extends Error {
  override readonly name = 'SurfError';
  readonly code: ErrorCode;
  readonly failure: Failure;

  constructor(code: ErrorCode, message: string, options: FailureOptions & { cause?: unknown } = {}) {
    super(message, 'cause' in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.failure = failure(code, message, options);
  }
}

/** The error for a failure that another process, or a stored record, has reported. */
export const errorOf = (reported: FailureOptions & Pick<Failure, 'code' | 'message'>): SurfError =>
  new SurfError(reported.code, reported.message, reported);

/** Any thrown value as a failure. What we did not throw on purpose is `internal`. */
export function failureOf(error: unknown): Failure {
  // A `CdpError` may carry a failure too, as when a link is cut during a call.
  if (error instanceof Error && 'failure' in error) return error.failure as Failure;
  return failure('internal', messageOf(error));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as ENOENT. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof SurfError ? undefined : (error as NodeJS.ErrnoException | undefined)?.code;
}

const causes: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  ENOTDIR: 'part of its path is a file',
  EROFS: 'the file system is read-only',
};

/** Why a file cannot be used, in words. */
export const causeOf = (error: unknown): string => causes[errnoOf(error) ?? ''] ?? messageOf(error);

/** For MCP, whose tools replace no file. */
export const alreadyExists = (path: string): SurfError =>
  new SurfError('output_unwritable', `${path} already exists, and this tool replaces nothing.`, {
    hint: 'Name a new file, or a new or empty folder.',
  });

/** For a command that does not apply to the round, panel or run as it stands. */
export const wrongState = (id: string, message: string, hint?: string): SurfError =>
  new SurfError('wrong_state', message, { details: { id }, hint });

/** For what a schema cannot say, such as that two flags go together. */
export const misuse = (command: string, message: string): SurfError =>
  new SurfError('bad_usage', message, { hint: `See: surf ${command} --help` });
