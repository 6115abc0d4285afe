import { basename, isAbsolute, join, resolve } from 'node:path';
import { CronExpressionParser } from 'cron-parser';
import type { Fields, Program } from '../../machines/workflow/plan.ts';
import { namesIn } from '../../machines/workflow/template.ts';
import { messageOf, misuse, SurfError } from '../base/errors.ts';
import type { CallerContext } from '../client/caller.ts';
import { queueJob } from '../client/enqueue.ts';
import type { Command } from '../contract/define.ts';
import { mintRoundId, runIdOf } from '../contract/ids.ts';
import { commands, type InputOf, type OutputOf } from '../contract/index.ts';
import { parseInput } from '../contract/parse-input.ts';
import { runTarget } from '../contract/workflows/start.ts';
import type { CorrectionInput, PreparedRun, PrepareRun, RunInput } from '../contract/workflows/start.ts';
import type { Asker } from '../home/access/index.ts';
import { packageFolder } from '../home/own-command.ts';
import { useSiteFiles } from '../providers/index.ts';
import { bindArguments, type DeclaredArguments } from './arguments.ts';
import { compile } from './compile.ts';
import { parseInline } from './inline.ts';
import { library, unknownWorkflow, type LibraryCommand } from './library.ts';
import { findPlaybook } from './operation.ts';
import { outline } from './outline.ts';
import { readPlaybook } from './playbooks.ts';
import { findWorkflow, readable, type SearchRoots } from './search-path.ts';
import { withSemanticLeave } from './semantic.ts';
import { parseSource, readSource, suggestion, type Source } from './source.ts';
import { stepCommandNamed, stepCommandNames } from './step-commands.ts';

type DoInput = Exclude<RunInput, { op: string }>;
type WorkflowInput = DoInput | CorrectionInput;

const isCorrection = (input: RunInput | CorrectionInput): input is CorrectionInput => 'id' in input;

interface Selection {
  program: Program;
  declared: DeclaredArguments;
  /** The hint that says where its arguments are listed. */
  hint: string;
  isWrite: boolean;
}

const NAME_CHARS = 60;

export function searchRootsOf(folder: string, { home, credential }: Asker, warn: SearchRoots['warn']): SearchRoots {
  // The user's own sites can be steps by name.
  useSiteFiles(join(home, 'sites'));
  return { folder, home, credential, warn, builtIn: join(packageFolder, 'workflows') };
}

function sourceOf(input: WorkflowInput, roots: SearchRoots): [Source, name: string | undefined] {
  const { workflow, file, definition } = input;
  if ([workflow, file, definition].filter((way) => way !== undefined).length !== 1)
    throw isCorrection(input)
      ? misuse('resume', 'Give the corrected workflow with one of --file and --workflow.')
      : misuse('do', "Give the workflow's commands or its name, or else --file.");
  if (definition) return [parseSource('The definition', JSON.stringify(definition, null, 2)), 'workflow'];
  if (file) {
    const path = file === '-' ? file : resolve(roots.folder, file);
    return [readSource(readable(path, roots)), basename(file).replace(/\.\w+$/, '')];
  }
  if (workflow === '-') return [readSource(readable(workflow, roots)), 'workflow'];
  if (/^\s*\{/.test(workflow!)) return [parseSource('The workflow', workflow!), 'workflow'];
  const found = findWorkflow(workflow!, roots);
  if (found) return [readSource(found.path), found.name];
  if (/^[\w.-]+$/.test(workflow!) && !stepCommandNamed(workflow!))
    throw unknownWorkflow(workflow!, roots, stepCommandNames());
  return [parseInline(workflow!), undefined];
}

function chooseWorkflow(input: WorkflowInput, roots: SearchRoots): Selection {
  const [source, name] = sourceOf(input, roots);
  if (name !== undefined) {
    const { program, definition } = compile(source, name, roots);
    const hint = `See: surf workflow.info ${input.file ?? input.workflow ?? ''}`;
    return { program, declared: definition.args ?? {}, hint, isWrite: false };
  }
  // A pipe declares no arguments, so it gets those that were given and that it mentions.
  const given = [...(input.arg ?? []).map((pair) => pair.split('=')[0]!), ...Object.keys(input.args ?? {})];
  const { steps } = source.value as { steps: Fields[] };
  // In a correction, any name that no step sets must be an argument of the run.
  const names = isCorrection(input)
    ? namesIn(steps).filter((one) => !steps.some(({ as }) => as === one))
    : given.filter((one) => source.text.includes(`%{${one}`));
  const declared = Object.fromEntries(names.map((one) => [one, { required: true }]));
  const words = steps.map((step) => (typeof step.tool === 'string' ? step.tool : Object.keys(step)[0])).join(' | ');
  const title = words.length > NAME_CHARS ? `${words.slice(0, NAME_CHARS)}…` : words;
  const { program } = compile({ ...source, value: { args: declared, steps } }, title, roots);
  return { program, declared, hint: 'See: surf do --help', isWrite: false };
}

function chooseOperation(input: Extract<RunInput, { op: string }>, roots: SearchRoots): Selection {
  const { playbook, op, write, dry_run, on_error } = input;
  const { operations } = readPlaybook(findPlaybook(playbook, roots), roots);
  const found = operations.find(({ name }) => name === op);
  const names = operations.map(({ name }) => name);
  const hint = `See: surf pb ops ${playbook}`;
  if (!found)
    throw new SurfError('unknown_playbook', `The playbook ${playbook} has no operation "${op}".`, {
      hint: suggestion(op, names, hint),
    });
  const isWrite = found.effect === 'write';
  if (isWrite && !write && !dry_run) throw new SurfError('write_not_allowed', `"${op}" changes something on the site.`);
  if (isWrite && on_error === 'continue') throw misuse('do', 'A write stops at its first failure.');
  return { program: found.program, declared: found.args, hint, isWrite };
}

function checkSchedule({ cron, timezone, key }: DoInput): void {
  if (cron === undefined && timezone !== undefined) throw misuse('do', '--timezone goes with --cron.');
  if (cron === undefined) return;
  if (key !== undefined) throw misuse('do', 'A schedule is named by --label, and takes no --key.');
  try {
    Intl.DateTimeFormat('en', { timeZone: timezone });
    if (!/^@\w+$|^(\S+\s+){4,5}\S+$/.test(cron.trim())) throw new Error('expected five fields, or six with seconds');
    // The random time is chosen again after each firing, so a daily schedule could fire several times a day.
    if (/(?<![a-z@])h/i.test(cron)) throw new Error('H, a random time, is not supported');
    CronExpressionParser.parse(cron, { tz: timezone }).next();
  } catch (error) {
    throw new SurfError('bad_usage', `--cron: ${messageOf(error)}.`, {
      cause: error,
      hint: 'Give minute, hour, day, month and weekday, as in "0 9 * * 1-5", and a zone such as Europe/Paris.',
    });
  }
}

const allOptional = (declared: DeclaredArguments): DeclaredArguments =>
  Object.fromEntries(Object.entries(declared).map(([name, one]) => [name, { ...one, required: false }]));

const rehearsalOf = (program: Program) => ({ dry_run: true, name: program.name, steps: outline(program) }) as const;

/** Compiles a corrected workflow. Only its steps and arguments count: the run keeps the rest of its plan. */
function prepareCorrection(input: CorrectionInput, roots: SearchRoots): Awaited<ReturnType<PrepareRun>> {
  const { program, declared, hint } = chooseWorkflow(input, roots);
  const { secrets, ...bound } = bindArguments(allOptional(declared), input, roots, hint);
  const unused = { onError: 'stop', stepDelayMs: 0, autoWait: true, target: {} } as const;
  return {
    plan: { ...program, ...bound, ...unused, folder: roots.folder },
    secrets,
    isWrite: false,
    declared: Object.entries(declared).map(([name, { required }]) => ({ name, required })),
    rehearsal: rehearsalOf(program),
  };
}

/** Reads and checks all that `do`, `use` or `resume` was given. Nothing has run if this throws. */
export const prepareRun: PrepareRun = async (input, asker, warn) => {
  if (isCorrection(input)) return prepareCorrection(input, searchRootsOf(input.folder, asker, warn));
  const { folder = asker.home, on_error: onError, step_delay: stepDelayMs, auto_wait: autoWait } = input;
  if (!isAbsolute(folder)) throw misuse('do', '"folder" must be an absolute path.');
  const target = Object.fromEntries(
    Object.entries(input).filter(([field, value]) => field in runTarget && value !== undefined),
  ) as Fields;
  if (Object.keys(target).filter((field) => field !== 'profile').length > 1)
    throw misuse('do', 'Give only one of --tab-id, --tab, --session and --window-id.');
  if (!('op' in input)) checkSchedule(input);
  const roots = searchRootsOf(folder, asker, warn);
  const { program, declared, hint, isWrite } =
    'op' in input ? chooseOperation(input, roots) : chooseWorkflow(input, roots);
  // A dry run only checks the workflow, so it needs none of the arguments.
  const { secrets, ...bound } = bindArguments(input.dry_run ? allOptional(declared) : declared, input, roots, hint);
  const run = { plan: { ...program, ...bound, onError, stepDelayMs, autoWait, target, folder }, secrets, isWrite };
  return {
    ...('op' in input ? run : withSemanticLeave(run, input)),
    rehearsal: rehearsalOf(program),
  };
};

/** `prepareRun`, for input that has not been parsed. */
export function parseAndPrepareRun(
  name: 'do' | 'use' | 'resume',
  given: object,
  asker: Asker,
  warn?: SearchRoots['warn'],
) {
  // `resume` has no field for the caller's folder, since the run keeps its own.
  const { folder, ...own } = given as { folder?: string };
  const input = parseInput(commands[name] as Command, name === 'resume' ? own : given);
  return prepareRun({ folder, ...input } as RunInput, asker, warn);
}

/** A workflow's source, which the engine does not need once the caller has compiled it. */
const noSource = { arg: undefined, args: undefined, definition: undefined };

/** The input of `resume` with its corrected workflow compiled in the caller, where its files are. */
export async function withCorrectionCompiled(
  given: InputOf<'resume'>,
  { client, folder }: CallerContext,
  limits: Pick<PreparedRun['plan'], 'keepsFiles'> = {},
): Promise<InputOf<'resume'>> {
  const warn = (words: string): void => client.warn(words);
  const { rehearsal: _, ...prepared } = await parseAndPrepareRun(
    'resume',
    { ...given, folder },
    client.configuration,
    warn,
  );
  return { ...given, ...noSource, prepared: { ...prepared, plan: { ...prepared.plan, ...limits } } };
}

/** Compiles a workflow in the caller, where its files are, and queues its run. `amend` may change the plan first. */
export async function startRun(
  name: 'do' | 'use',
  given: InputOf<'do'>,
  caller: CallerContext,
  amend: (plan: PreparedRun['plan']) => Promise<PreparedRun['plan']>,
): Promise<OutputOf<'do'>> {
  const { client, folder } = caller;
  const input = { ...given, folder };
  const warn = (words: string): void => client.warn(words);
  const { rehearsal, ...prepared } = await parseAndPrepareRun(name, input, client.configuration, warn);
  if (given.dry_run) return rehearsal;
  prepared.plan = await amend(prepared.plan);

  const id = mintRoundId();
  const request = { ...input, ...noSource, inputs: undefined, prepared, request_id: id };
  return queueJob(name as 'do', request, runIdOf(id), caller);
}

export function runLibraryCommand(
  name: LibraryCommand,
  given: unknown,
  folder: string,
  asker: Asker,
  warn?: SearchRoots['warn'],
): unknown {
  return library[name](parseInput(commands[name] as Command, given) as never, searchRootsOf(folder, asker, warn));
}
