import { resolve } from 'node:path';
import { isOnHost } from '../../base/client-paths.ts';
import type { Client } from '../../client/index.ts';
import { assertWritable } from '../../client/paths.ts';
import { batchCommands } from '../../contract/batches/index.ts';
import type { BatchRehearsal } from '../../contract/batches/views.ts';
import type { InputOf } from '../../contract/index.ts';
import { parseInput } from '../../contract/parse-input.ts';
import { planBatch, rehearsalOf } from '../../engine/batches/plan.ts';
import { useSitesOf } from '../../engine/sites/abilities.ts';

/** Checks a batch with no engine. Returns what it would ask, and the outputs that its lines name. */
export async function rehearseBatch(
  input: InputOf<'batch.ask'>,
  bytes: Buffer,
  { paths, configuration: { settings }, isRemote }: Client,
): Promise<{ rehearsal: BatchRehearsal; lineOutputs: string[] }> {
  useSitesOf(paths);
  const lineOutputs: string[] = [];
  const outputOf = (written: string) => {
    const path = isOnHost(written) ? written : resolve(written);
    assertWritable(path, 'file');
    lineOutputs.push(path);
    return { path, name: path };
  };
  // Only the host knows what a remote client's earlier runs have written.
  const asked = parseInput(
    { ...batchCommands['batch.ask'], name: 'ask' },
    { ...input, ...(isRemote && { output: undefined }) },
  );
  const plan = await planBatch(asked, bytes, { paths, settings }, outputOf);
  const known = new Set(plan.before?.rows.map(({ key }) => key));
  const toAsk = plan.rows.filter(({ key }) => !known.has(key));
  return { rehearsal: rehearsalOf(plan, toAsk), lineOutputs };
}
