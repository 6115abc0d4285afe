import { isObject, PIPED } from '../../machines/workflow/plan.ts';
import { misuse } from '../base/errors.ts';
import { parseJson } from '../base/json-lines.ts';
import { assertNoSecretText } from '../base/secrets/check.ts';
import type { Streams } from '../client/caller.ts';
import { STANDARD_STREAM } from '../client/paths.ts';
import type { InputOf } from '../contract/index.ts';
import type { PreparedRun } from '../contract/workflows/start.ts';
import { readText } from './piped-input.ts';
import { isTerminal, say } from './terminal.ts';

/** As in a shell's pipeline, stdin goes to the first step: `git diff | surf do 'ask "Review"'`. Only a round takes it. */
export async function withStdinAsContext(plan: PreparedRun['plan'], streams: Streams): Promise<PreparedRun['plan']> {
  const nodeIndex = plan.nodes[0]!.blocks[0]![0]!;
  const first = plan.nodes[nodeIndex];
  if (first?.kind !== 'command' || first.route !== 'round') return plan;
  const { allow_sensitive, allow_file, max_file_size, context_text, stdin: isWanted } = first.args as InputOf<'ask'>;
  if (context_text !== undefined && context_text !== STANDARD_STREAM) return plan;
  const [stdin] = (await streams.readContext({ max_file_size, context_text, stdin: isWanted })).piped;
  if (!stdin) return plan;
  // The step would refuse it too, but only once the run had stored it.
  await assertNoSecretText(stdin.text, stdin.name, stdin.path, {
    allow_sensitive,
    allow_file: allow_file && [allow_file].flat(),
  });
  say(`Piped in: ${Buffer.byteLength(stdin.text)} bytes, as the context of the first step`);
  const step = { ...first, args: { ...first.args, context_text: `%{${PIPED}}` } };
  return { ...plan, nodes: plan.nodes.with(nodeIndex, step), args: { ...plan.args, [PIPED]: stdin.text } };
}

/** The inputs of `--inputs-stdin`. No error quotes them. */
export async function readInputs({ file, workflow }: InputOf<'do'>): Promise<Record<string, unknown>> {
  if ([file, workflow].includes(STANDARD_STREAM))
    throw misuse('do', 'Stdin cannot hold both the workflow and its inputs.');
  const inputs = isTerminal(0) ? undefined : parseJson(await readText());
  if (isObject(inputs)) return inputs;
  throw misuse('do', '--inputs-stdin needs a JSON object piped in, such as {"quantity":"2"}.');
}
