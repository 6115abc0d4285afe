import { isDeepStrictEqual } from 'node:util';
import { textOf } from '../../../machines/workflow/escape.ts';
import type { Correction } from '../../../machines/workflow/events.ts';
import {
  PIPED,
  type CommandStep,
  type Fields,
  type Json,
  type Node,
  type Plan,
} from '../../../machines/workflow/plan.ts';
import type { Run, Task } from '../../../machines/workflow/record.ts';
import { hasStandIn, revealSecrets } from '../../../machines/workflow/secrets.ts';
import { namesIn } from '../../../machines/workflow/template.ts';
import { misuse, wrongState } from '../../base/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import type { Call } from '../../engine/services.ts';
import { correctProgram } from '../../engine/workflows/corrected-plan.ts';
import { keysForRun } from '../../semantic/models/settings.ts';
import { RunFiles } from '../../store/run-files.ts';
import { readRunNodes } from '../../store/runs.ts';
import { fingerprintOf, prepare } from './start.ts';

/** The fields of a round step that hold its prompt. */
const MESSAGE_FIELDS = ['prompt', 'input'];

const isRound = (node: Node): node is Node & CommandStep => node.kind === 'command' && node.route === 'round';
/** A prompt that is only indented or wrapped in another way is the same one. */
const messageOf = ({ args }: CommandStep): string[] =>
  MESSAGE_FIELDS.map((field) => textOf(args[field]).trim().replaceAll(/\s+/g, ' '));

/** Gives the corrected steps what the command that started the run added to its own: stdin, and leave for semantic steps. */
function withAdditionsOf(before: Plan, nodes: Node[]): Node[] {
  const isSemantic = (node: Node): node is Node & CommandStep =>
    node.kind === 'command' && node.tool === 'semantic.step';
  const leave = before.nodes.find(isSemantic)?.args;
  if (!leave && nodes.some(isSemantic))
    throw misuse('resume', 'A run that began without semantic steps cannot gain them.');
  const adding = (node: Node & CommandStep, args: Fields): Node => ({ ...node, args: { ...node.args, ...args } });
  return nodes.map((node, index) => {
    const isFirst = index === nodes[0]!.blocks[0]![0];
    if (PIPED in before.args && isFirst && isRound(node) && (node.args.context_text ?? '-') === '-')
      return adding(node, { context_text: `%{${PIPED}}` });
    return isSemantic(node) ? adding(node, { allow_write: leave!.allow_write!, allow_ref: leave!.allow_ref! }) : node;
  });
}

/** A corrected workflow that fits a stopped run. Nothing is stored until `save`. */
export interface Fitted {
  /** The steps that would send what this round step has sent: the step `itself`, `another`, or none. */
  repeats(task: Task): 'itself' | 'another' | undefined;
  save(): Promise<Correction>;
}

/** Compiles the correction that `resume` was given, and checks it against what the run has done. */
export async function fitCorrection(
  asked: ParsedInputOf<'resume'>,
  run: Run,
  before: Plan | undefined,
  retaken: Task[],
  call: Call,
): Promise<Fitted> {
  if (!before) throw wrongState(run.id, `Run ${run.id} can be corrected only on ${run.machine}, which has its steps.`);
  const { caller } = call;
  if (caller.hidesSecrets && !before.hidesSecrets && hasStandIn(before.args))
    throw wrongState(
      run.id,
      `Run ${run.id} holds the user's secrets, which a corrected step could reveal.`,
      `Have the user run: surf resume ${run.id} --file FILE`,
    );
  const files = new RunFiles(call.paths, run.id);
  const { plan: after, secrets: newSecrets, declared = [] } = await prepare({ ...asked, folder: before.folder }, call);

  // An argument that was given when the run began stays, unless it is given again. A default is the correction's.
  const givenIn = ({ args, defaulted = [] }: Pick<Plan, 'args' | 'defaulted'>): Fields =>
    Object.fromEntries(Object.entries(args).filter(([name]) => !defaulted.includes(name)));
  const given = { ...givenIn(before), ...givenIn(after) };
  const values = { ...after.args, ...given };
  const lacking = declared.find(({ name, required }) => required && !(name in values));
  if (lacking) throw misuse('resume', `The corrected workflow needs --arg ${lacking.name}=VALUE.`);
  // They are in the order of their declarations, as in a new run, whose fingerprint is to be the same.
  const args = {
    ...Object.fromEntries(declared.flatMap(({ name }) => (name in values ? [[name, null]] : []))),
    ...values,
  };
  const secrets = { ...(await files.secrets()), ...newSecrets };
  const valueOf = (all: Fields, name: string): Json => revealSecrets(all[name] ?? null, secrets);
  const changedArgs = Object.keys({ ...before.args, ...args }).filter(
    (name) => !isDeepStrictEqual(valueOf(before.args, name), valueOf(args, name)),
  );

  const asWritten: Plan = {
    ...before,
    name: after.name,
    nodes: withAdditionsOf(before, after.nodes),
    signatures: { ...before.signatures, ...after.signatures },
    args,
    defaulted: after.defaulted?.filter((name) => !(name in given)),
    // Steps that an agent has written are held to an agent's limits.
    hidesSecrets: before.hidesSecrets ?? caller.hidesSecrets,
    keepsFiles: before.keepsFiles ?? after.keepsFiles,
  };
  const latestOf = await readRunNodes(call.store, run.id);
  const statusOf = (node: number) => latestOf(node).status;
  const { nodes, replaced } = correctProgram(before, asWritten, { run, retaken, statusOf, changedArgs });

  return {
    repeats(task) {
      const sent = messageOf(before.nodes[task.node] as CommandStep);
      const sendsSame = (node: Node): boolean => isRound(node) && isDeepStrictEqual(messageOf(node), sent);
      if (namesIn(sent).some((name) => changedArgs.includes(name))) return undefined;
      if (!replaced.includes(task.number) && sendsSame(nodes[task.node]!)) return 'itself';
      return nodes.slice(before.nodes.length).some(sendsSame) ? 'another' : undefined;
    },
    async save() {
      const kept = { ...secrets, ...keysForRun(asWritten, caller) };
      return {
        plan: await files.addPlan({ ...asWritten, name: before.name, nodes }, kept),
        // `do` with the corrected workflow now attaches to this run. A schedule knows its runs by their fingerprint.
        fingerprint: run.schedule === null ? fingerprintOf(call.paths, asWritten, secrets) : run.fingerprint,
        hasSecrets: Object.keys(kept).length > 0,
        replaced,
      };
    },
  };
}
