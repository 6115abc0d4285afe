import { SurfError } from '../base/errors.ts';
import { enqueueBatch, prepareBatch } from '../client/batch.ts';
import type { RoundInput } from '../client/prepare.ts';
import { REHEARSED_PROMPTS } from '../contract/batches/text.ts';
import { parseDuration } from '../contract/duration.ts';
import type { InputOf } from '../contract/index.ts';
import type { ToolCall, ToolResult } from './tool.ts';

type Collect = (input: InputOf<'result'>, call: ToolCall) => Promise<ToolResult>;

const SHOWN_PROMPT_CHARS = 500;

/** `surf_ask` with a `batch`. The answers go to its output, and not into the agent's context. */
export async function askBatch(given: RoundInput, call: ToolCall, collect: Collect): Promise<ToolResult> {
  const { caller, timeLeft } = call;
  if (!given.output && !given.dry_run)
    throw new SurfError('bad_usage', '`batch` needs `output`: a .csv, .tsv, .xlsx or .jsonl file for the answers.');
  const prepared = await prepareBatch(given, caller);
  const timeUp = AbortSignal.timeout(parseDuration(timeLeft()));
  const batch = await enqueueBatch(prepared, { ...caller, signal: AbortSignal.any([caller.signal, timeUp]) }).catch(
    (error: unknown) => {
      if (!timeUp.aborted) throw error;
    },
  );
  if (!batch)
    return { value: { next: 'Not every row is queued yet. Make the same call again: it adds only the rest.' } };
  if ('dry_run' in batch) {
    const first = batch.rounds.slice(0, REHEARSED_PROMPTS);
    const prompts = first.map(({ line, prompt }) => ({
      line,
      prompt: prompt.slice(0, SHOWN_PROMPT_CHARS).toWellFormed(),
    }));
    return { value: { ...batch, rounds: undefined, prompts } };
  }
  const outcome = await collect({ id: batch.id, timeout: given.detach ? 0 : given.timeout }, call);
  return {
    ...outcome,
    value: {
      ...outcome.value,
      queued: batch.queued,
      warnings: [...new Set([...batch.warnings, ...((outcome.value.warnings ?? []) as string[])])],
    },
  };
}
