import { randomBytes } from 'node:crypto';
import { z } from 'zod';
import { isObject, type Action, type Fields, type Json, type Program } from '../../machines/workflow/plan.ts';
import { standIn } from '../../machines/workflow/secrets.ts';
import { misuse, SurfError } from '../base/errors.ts';
import { commands } from '../contract/index.ts';
import { isWrite, operations, type Operation } from '../contract/page/semantic-step.ts';
import type { PreparedRun, RunInput } from '../contract/workflows/start.ts';
import { checkInputs, leaveOf } from '../semantic/options.ts';
import { checkTemplate, within, type Location } from './location.ts';
import { parsePart, parseWhole, semanticWorkflow, type Definition } from './schema.ts';
import { errorAt, suggestion, type Source } from './source.ts';
import { stepCommandOf } from './step-commands.ts';

const TOOL = 'semantic.step';
/** The run's argument that holds all its inputs, as one secret. No workflow can declare a name with a `$`. */
const INPUTS = '$inputs';
const kindOfOperation = z.looseObject({ op: z.enum(['find', 'open', 'ensureChecked', 'fill', 'click', 'assert']) });
const kindOfAssertion = z.looseObject({ mode: z.enum(['semantic', 'local']) });

/** What is needed of the compiler, which imports this file. */
interface Compiler {
  program: Program;
  add(action: Action, extras: { title: string; as: string }): number;
  body(definition: Definition, at: Omit<Location, 'names'>, steps: (location: Location) => number[]): number[];
}

/** Parses an operation by its own schema, so that an error names the member at fault. */
function operationAt(given: unknown, location: Location): Operation {
  const { op } = parsePart(kindOfOperation, given, location);
  if (op !== 'assert') return parsePart(operations[op], given, location);
  if (parsePart(kindOfAssertion, given, location).mode === 'semantic')
    return parsePart(operations.assertClaim, given, location);
  const assertion = parsePart(operations.assertLocal, given, location);
  const { predicate, target } = assertion;
  if (!['urlPath', 'textContains'].includes(predicate.kind) && !target && !('target' in predicate))
    throw errorAt(location, `${predicate.kind} needs a "target".`, 'Give { "query": … } or { "binding": … }.');
  return assertion;
}

/** The values of every member of this name, however deep. */
const membersNamed = (value: unknown, name: string): string[] =>
  Object.entries(isObject(value) ? value : {}).flatMap(([key, part]) =>
    key === name ? (part as string | string[]) : membersNamed(part, name),
  );

export const isSemantic = ({ value }: Source): boolean => isObject(value) && 'semantic' in value;

/** Compiles a semantic workflow to ordinary steps, one `semantic.step` command each. */
export function compileSemantic(compiler: Compiler, source: Source): { definition: Definition; body: number[] } {
  const { semantic, ...definition } = parseWhole(semanticWorkflow, source);
  const { deadlineMs, maxProviderCalls } = semantic;
  const { fields, positionals, outputs } = stepCommandOf(commands[TOOL], 'page');
  compiler.program.signatures[TOOL] = { fields, positionals, outputs };
  const ids = new Set<string>();
  const targets = new Map<string, Json>();
  /** The variables of the steps so far. Each step reads what they spent, so the budgets outlast a crash. */
  const earlier: string[] = [];

  function add({ id, as, args: given }: (typeof definition.steps)[number], location: Location): number {
    if (ids.has(id)) throw errorAt(within(location, 'id'), `Two steps have the id "${id}".`, 'Give each its own.');
    if (as && location.names.has(as))
      throw errorAt(within(location, 'as'), `"${as}" is taken.`, 'Choose another name.');
    const at = within(location, 'args');
    const operation = operationAt(given, at);
    const secret = checkTemplate(operation as Json, at).find((name) => location.names.get(name));
    if (secret)
      throw errorAt(at, `"${secret}" is a secret, and a model would be sent it.`, 'Give it with --inputs-stdin.');
    const bindings = [...membersNamed(operation, 'binding'), ...membersNamed(operation, 'bindings')].map((name) => {
      if (targets.has(name)) return [name, { target: targets.get(name), found: `%{${name}.binding}` }];
      const hint = suggestion(name, [...targets.keys()], 'Name the "as" of an earlier find.');
      throw errorAt(at, `No earlier step finds "${name}".`, hint);
    });
    const args = {
      operation,
      bindings: Object.fromEntries(bindings),
      inputs: `%{${INPUTS}}`,
      spent: earlier.map((name) => `%{${name}.spent}`),
      ...(earlier.length > 0 && { origin: `%{${earlier.at(-1)}.origin}` }),
      deadlineMs,
      maxProviderCalls,
    } as Fields;
    const variable = as ?? `$step${ids.size}`;
    ids.add(id);
    earlier.push(variable);
    location.names.set(variable, false);
    if (as && operation.op === 'find') targets.set(as, operation.target as Json);
    // A second `open` would look for its link on the page that the first had opened.
    const repeatable = !isWrite(operation) && operation.op !== 'open';
    const step = { kind: 'command', tool: TOOL, route: 'page', args, syntax: {}, repeatable } as const;
    return compiler.add({ ...step, hides: ['inputs'] }, { title: `${id}: ${operation.op}`, as: variable });
  }

  const body = compiler.body(definition, { source, path: [], depth: 0 }, (location) =>
    definition.steps.map((step, index) => add(step, within(location, 'steps', index))),
  );
  return { definition, body };
}

/** Gives a run's semantic steps their leave and inputs, or refuses a run that lacks them. */
export function withSemanticLeave(run: PreparedRun, input: Exclude<RunInput, { op: string }>): PreparedRun {
  const { plan, secrets } = run;
  const { allow_semantic, allow_write, allow_ref = [], dry_run } = input;
  const steps = plan.nodes.flatMap((node) =>
    node.kind === 'command' && node.tool === TOOL ? (node.args.operation as Operation) : [],
  );
  if (steps.length === 0) {
    if (!allow_write && allow_ref.length === 0 && !input.inputs) return run;
    const flags = '--allow-write, --allow-ref and --inputs-stdin';
    throw misuse('do', `${flags} are for a workflow that has "semantic". For an argument, write --arg NAME=VALUE.`);
  }
  const inputs = checkInputs(input.inputs ?? {});
  leaveOf({ allow_write, allow_ref });
  if (plan.onError === 'continue') throw misuse('do', 'A semantic workflow stops at its first failure.');
  if (dry_run) return run;
  if (!allow_semantic)
    throw misuse('do', 'This workflow has semantic steps, which show the page to your model. Add --allow-semantic.');
  if (!allow_write && steps.some(isWrite))
    throw new SurfError('write_not_allowed', 'This workflow clicks, fills or checks.', {
      hint: 'Add --allow-write if you mean to make those changes.',
    });
  const missing = steps.flatMap((step) => membersNamed(step, 'input')).find((name) => !Object.hasOwn(inputs, name));
  if (missing) throw misuse('do', `It needs the input "${missing}". Pipe in a JSON object, and add --inputs-stdin.`);

  const nodes = plan.nodes.map((node) =>
    node.kind === 'command' ? { ...node, args: { ...node.args, allow_write, allow_ref } } : node,
  );
  if (Object.keys(inputs).length === 0) return { ...run, plan: { ...plan, nodes } };
  const word = standIn(randomBytes(8).toString('hex'));
  const args = { ...plan.args, [INPUTS]: word };
  return { ...run, plan: { ...plan, nodes, args }, secrets: { ...secrets, [word]: JSON.stringify(inputs) } };
}
