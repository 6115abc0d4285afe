import { SurfError, type Failure } from '../base/errors.ts';
import { inMegabytes } from '../base/limits.ts';
import type { Reply, Request, Scope } from './protocol.ts';

/*
 * A remote client and its host speak JSON Lines inside TLS. The host greets, and then takes one call at a time. The calls
 * belong to a session, which outlives its connection: a client that sends the same call again on a new connection gets
 * the rest of its replies, and nothing is run a second time.
 */

export const REMOTE_VERSION = 1;
/** How long a connection may take to be made, proven and greeted. */
export const HANDSHAKE_MS = 5000;
/** How often each end shows that it is there, since a broken link may only go silent. */
export const PING_MS = 1000;
/** The longest line that a host reads. */
export const MAX_FRAME_CHARS = 16 * 1024 * 1024;
/** How much of a file one call moves. */
export const CHUNK_BYTES = 384 * 1024;
const MAX_TRANSFER_BYTES = 1024 * 1024 * 1024;
/** How long a job's files wait on the host for their client. */
export const JOB_FILES_DAYS = 30;
/** How the name of a job's space starts. Any other space serves one call. */
export const JOB_SPACE = 'job-';
/** The name that the engine gives a file of its own in the temporary folder, such as a screenshot. */
export const TEMPORARY_NAME = String.raw`surf-[a-z]+-\d{13}-\w+\.\w+`;

export interface Greeting {
  version: number;
  session: string;
  label: string;
  scope: Scope;
  /** This client's staging folder on the host. Each folder in it is a space: one mirror of the client's paths. */
  staging: string;
}

export interface CallFrame {
  session: string;
  /** It rises with each call of the session. */
  number: number;
  /** How many of the call's notices the client has already. */
  seen: number;
  request: Request;
  /** The spaces whose files the outcome lists. */
  spaces?: string[];
  /** Where, in the staging folder, the engine's temporary files are to be put. */
  temporary?: string;
}

/** `end`: the client has the call's outcome, or no longer wants it. */
export type ClientFrame = CallFrame | { end: true } | { ping: true };

/** A file in the staging folder. */
export interface StagedFile {
  /** From the staging folder, so it starts with its space. */
  path: string;
  /** It changes whenever the file does. */
  version: string;
  ageMs: number;
  isPrivate: boolean;
}

export type Outcome = ({ result: unknown } | { error: Failure }) & { files?: StagedFile[] };

/** `refused` ends the connection. `forgotten`: the host no longer knows whether it had the call. */
export type HostFrame =
  | { hello: Greeting }
  | { refused: Failure }
  | { ping: true }
  | { notice: Reply; index: number }
  | Outcome
  | { forgotten: true };

/** The calls that move files. They are the link's own, and no commands. */
export interface Transfers {
  /** Writes a chunk. The file appears once all of its `bytes` have come. */
  'transfer.put': [{ path: string; draft: string; bytes: number; offset: number; base64: string }, { version: string }];
  'transfer.folder': [{ path: string }, object];
  /** Reads a chunk of a staged file, or of one written `remote:/…`. Null if there is no such file. */
  'transfer.get': [{ path: string; offset: number }, { base64: string; bytes: number; version: string } | null];
  /** Removes the files that still have these versions, and then the space's empty folders. */
  'transfer.release': [{ space: string; versions: Record<string, string>; keepsFolders?: boolean }, object];
}

export const requestTooLarge = (): SurfError =>
  new SurfError('request_too_large', `A request to a remote engine may have ${inMegabytes(MAX_FRAME_CHARS)} at most.`);

export function assertTransferable(path: string, bytes: number): void {
  if (bytes > MAX_TRANSFER_BYTES)
    throw new SurfError('file_too_large', `${path} is larger than the link's ${inMegabytes(MAX_TRANSFER_BYTES)}.`);
}
