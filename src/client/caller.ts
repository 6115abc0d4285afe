import type { Failure } from '../base/errors.ts';
import { assertNoSecrets, type Consent } from '../base/secrets/check.ts';
import type { CommandName, InputOf, OutputOf } from '../contract/index.ts';
import type { DryRun } from '../contract/rounds/dry-run.ts';
import type { PrepareRun } from '../contract/workflows/start.ts';
import type { checkSources } from '../web/search/check-sources.ts';
import type { fetchPages, FetchOptions } from '../web/fetch/index.ts';
import type { Client } from './index.ts';
import type { packContext, Piped } from './pack/index.ts';
import type { fetchContext } from './url-context.ts';

/** What the pipeline needs from whoever calls the engine: the CLI, an MCP tool, the typed client or a workflow step. */
export interface CallerContext {
  client: Client;
  signal?: AbortSignal;
  /** Where relative paths start. */
  folder: string;
  /** Only the CLI has streams. For any other caller, a `-` is only a dash. */
  streams?: Streams;
  /** By default, files are packed in this process. */
  packer?: Packer;
  /** The heading of `context_text` in the message. */
  textName?: string;
  /** The command that hints name for collecting an answer, if that is not `result`. */
  resultCommand?: string;
}

/** A caller that can also run the commands that need no engine. */
export interface CommandContext extends CallerContext {
  signal: AbortSignal;
  local: LocalCommands;
}

export type PromptSource = Consent & Pick<InputOf<'ask'>, 'prompt' | 'input' | 'stdin'>;
export type ContextSources = Pick<InputOf<'ask'>, 'files' | 'context_text' | 'max_file_size' | 'stdin'>;

/** Reads a process's own streams: stdin, and what a shell makes of `<(…)`. */
export interface Streams {
  /** The prompt, if stdin or a `<(…)` is involved in it. */
  readPrompt(source: PromptSource): Promise<string | undefined>;
  /** The context that comes from streams, and the fields without the entries that named them. */
  readContext(sources: ContextSources): Promise<ContextSources & { piped: Piped[] }>;
}

/** The work on files and pages that blocks its process while it runs. */
export interface Packer {
  assertNoSecrets: typeof assertNoSecrets;
  packContext: typeof packContext;
  fetchContext: typeof fetchContext;
  checkSources: typeof checkSources;
}

export const inProcessPacker: Packer = {
  assertNoSecrets,
  packContext: async (options, extras) => (await import('./pack/index.ts')).packContext(options, extras),
  fetchContext: async (...args) => (await import('./url-context.ts')).fetchContext(...args),
  checkSources: async (...args) => (await import('../web/search/check-sources.ts')).checkSources(...args),
};

/** The code in `src/local`, which this layer may not import. */
export interface LocalCommands {
  /** A command that checks things returns its findings with the `error` that they add up to. */
  run<Name extends CommandName>(
    name: Name,
    input: InputOf<Name>,
    onUpdate?: (update: unknown) => void,
    /** Stops this call alone. */
    signal?: AbortSignal,
  ): Promise<OutputOf<Name> & { error?: Failure }>;
  dryRun(input: InputOf<'ask'>): Promise<DryRun>;
  prepareRun(name: 'do' | 'use' | 'resume', input: object): ReturnType<PrepareRun>;
  fetchPages(urls: string[], options: FetchOptions): ReturnType<typeof fetchPages>;
  sourcesDryRun(input: InputOf<'sources'>): Promise<{ url: string | null; files: DryRun['attachments'] }>;
}

/** One call of a `Packer` or of `LocalCommands`, for a helper process to make. */
export interface HelperRequest {
  task: keyof Packer | keyof LocalCommands;
  args: unknown[];
  configuration: Client['configuration'];
  folder: string;
}

export type HelperReply = { update: unknown } | { result: unknown } | { error: Failure };
