import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { CommandStep, Json, Plan } from '../../../machines/workflow/plan.ts';
import { placeholdersIn, render } from '../../../machines/workflow/template.ts';
import { clientPathOf, hostPathOf, isOnHost } from '../../base/client-paths.ts';
import { failureOf, SurfError } from '../../base/errors.ts';
import { mapPaths, pathUsesOf } from '../../contract/map-paths.ts';
import type { PathUse } from '../../contract/path-table.ts';
import type { PreparedRun } from '../../contract/workflows/start.ts';
import { isWithin } from '../../home/access/scope.ts';
import type { Cargo } from './cargo.ts';
import { defaultOutputsOf, patternOf, UNKNOWN } from './output-patterns.ts';
import type { Fields } from './send.ts';

/*
 * A run goes on without its client, so the files that its steps read are sent before it starts. Its folder on the host
 * is the mirror of the client's, and the worker turns each step's paths into the mirror's.
 */

type ClientPlan = PreparedRun['plan'];

function stringsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

/** A template with the run's arguments put in, and `UNKNOWN` for each value that only the run will have. */
function partlyRendered(template: Json | undefined, { args }: ClientPlan, syntax: 'path' | 'text'): string[] {
  const lookup = (name: string) => ({ value: args[name]! });
  return stringsIn(template).flatMap((text) => {
    const unknown = placeholdersIn(text).filter(({ reference }) => !Object.hasOwn(args, reference?.name ?? ''));
    const marked = unknown.reduce((all, { written }) => all.replace(written, UNKNOWN), text);
    return stringsIn(render(marked, { lookup, isLenient: true }, syntax));
  });
}

/** A template with the run's arguments put in. Undefined if it needs a value that only the run will have. */
function rendered(template: Json | undefined, plan: ClientPlan, syntax: 'path' | 'text'): string[] | undefined {
  const texts = partlyRendered(template, plan, syntax);
  return texts.some((text) => text.includes(UNKNOWN)) ? undefined : texts;
}

/** What a step's path may turn out to be: one of the run's arguments, or of the values that its steps list. */
function candidatesIn(plan: ClientPlan): string[] {
  const listed = plan.nodes.flatMap((node) => {
    if (node.kind === 'loop') return [node.list];
    if (node.kind === 'call') return [node.args, node.defaults];
    return node.kind === 'set' ? [node.values] : [];
  });
  return [plan.args, ...listed].flatMap(stringsIn).flatMap((one) => rendered(one, plan, 'path') ?? []);
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

/** Each of a step's path templates, with its use. A compat command's folders, such as a repository, are only named. */
function pathsOf({ tool, args, syntax }: CommandStep, { signatures }: ClientPlan): [string, PathUse][] {
  const found: [string, PathUse][] = [];
  // A list with commas is kept whole, since a file's own name may have one.
  const listed = Object.entries(args).map(([field, value]) => [field, field === 'actions' ? value : [value].flat()]);
  mapPaths(tool, Object.fromEntries(listed), (path, use) => (found.push([path, use]), path));
  for (const field of Object.keys(args).filter((name) => syntax[name] === 'path' && !(name in pathUsesOf(tool)))) {
    // Only its name says whether such a field is a folder. `aistudio.build` unpacks into its `output`.
    const isFolder = field.endsWith('dir') || field === 'out' || tool === 'aistudio.build' || undefined;
    const isOutput = signatures[tool]!.outputs?.includes(field);
    const use: PathUse = isOutput ? { path: 'out', isFolder } : { path: 'in', names: 'only' };
    for (const path of stringsIn(args[field])) found.push([path, use]);
  }
  return found;
}

/** The files that a round's `files` would pack. They are chosen here, where git says which are ignored. */
async function contextFilesOf({ args }: CommandStep, plan: ClientPlan): Promise<string[]> {
  const [root = plan.folder] = rendered(args.files_root, plan, 'path') ?? [];
  const files_root = clientPathOf(root, plan.folder);
  const allow_file = rendered(args.allow_file, plan, 'path')?.map((path) => clientPathOf(path, plan.folder));
  const globs = rendered(args.files, plan, 'text') ?? candidatesIn(plan);
  const left = globs.filter((glob) => glob.startsWith('!'));
  const named = globs.filter((glob) => !left.includes(glob) && !isOnHost(glob));
  const { packContext, parseOptions } = await import('../pack/index.ts');
  const files: string[] = [];
  for (const glob of named.length === 0 && args.repomix ? ['.'] : named) {
    const { allow_sensitive, max_file_size } = args;
    const given = { files: [glob, ...left], files_root, allow_file, allow_sensitive, max_file_size };
    const packed = await packContext(parseOptions(given)).catch((error: unknown) => {
      // An earlier step may make them.
      if (!['no_files_matched', 'input_unreadable'].includes(failureOf(error).code)) throw error;
    });
    files.push(...(packed?.manifest.files ?? []).map(({ path }) => resolve(files_root, path)));
  }
  return files;
}

/** Refuses a step that needs the client's git repository, of which the host has no mirror. */
function assertNeedsNoRepository({ tool, route, args }: CommandStep): void {
  const usesGit = tool === 'apply' || (route === 'round' && (args.diff || args.staged));
  if (usesGit && !isOnHost(args.directory ?? args.files_root))
    throw new SurfError(
      'bad_usage',
      `The run is on the host, so its "${tool}" step cannot use this machine's git repository.`,
      {
        hint: 'Run `surf ask --diff` or `surf apply` here, outside the workflow.',
      },
    );
}

async function stageStep(step: CommandStep, plan: ClientPlan, cargo: Cargo): Promise<void> {
  assertNeedsNoRepository(step);
  const { space, uploads } = cargo;
  const wholePaths = (paths: string[]): string[] =>
    paths.filter((path) => path && !isOnHost(path)).map((path) => clientPathOf(path, plan.folder));
  const expect = (paths: string[], { isFolder, takesFreeName, keepsCopies }: Partial<PathUse> = {}): void => {
    for (const path of paths.filter((one) => !isOnHost(one)))
      (space.patterns ??= []).push({ ...patternOf(path, plan.folder, isFolder ?? takesFreeName), keepsCopies });
  };
  expect(defaultOutputsOf(step));
  // WebGPT saves the files that an answer links to beside that answer.
  if (step.args.auto_download)
    for (const output of partlyRendered(step.args.output, plan, 'path')) {
      const beside = patternOf(output.replace(/[^/\\]*$/, '').replace(/^$/, './') + UNKNOWN, plan.folder);
      if (isWithin(plan.folder, beside.folder)) (space.patterns ??= []).push({ ...beside, onlyAdds: true });
    }
  for (const [template, use] of pathsOf(step, plan)) {
    const known = rendered(template, plan, 'path');
    if (use.path === 'out' && known) {
      for (const path of wholePaths(known)) cargo.noteIfAddedTo(path, template, use);
      space.files.push(...wholePaths(known));
      space.folders.push(...wholePaths(known));
      if (use.keepsCopies) (space.keepsCopiesIn ??= []).push(...wholePaths(known));
    } else if (use.path === 'out') {
      expect(partlyRendered(template, plan, 'path'), use);
    } else {
      const paths = (known ?? candidatesIn(plan)).flatMap((one) => [one, ...one.split(',')]);
      for (const path of wholePaths(paths).filter((one) => existsSync(one))) {
        if (isFile(path) || (known && !use.names)) uploads.add(path);
        else if (known && use.names === 'project' && step.tool === 'bind') cargo.addProject(path);
        else if (known) uploads.folders.add(path);
      }
    }
  }
  if (step.route === 'round' && (step.args.files || step.args.repomix))
    for (const file of await contextFilesOf(step, plan)) uploads.add(file);
}

/** Notes in `cargo` what the steps read and write. */
export async function stageSteps(plan: ClientPlan, cargo: Cargo): Promise<void> {
  for (const node of plan.nodes) if (node.kind === 'command') await stageStep(node, plan, cargo);
}

/** The input of `do` or `use` as the host is to get it. It notes what the steps read and write in `cargo`. */
export async function stagedRun(input: Fields, cargo: Cargo): Promise<Fields> {
  const prepared = input.prepared as PreparedRun;
  const { plan } = prepared;
  const { space, uploads, root } = cargo;
  await stageSteps(plan, cargo);
  const named = [...uploads.files, ...space.files, ...space.folders, ...(space.patterns ?? [])];
  if (input.cron !== undefined && named.length > 0)
    throw new SurfError(
      'bad_usage',
      "A schedule runs when this machine may be away, so it cannot use this one's files.",
      {
        hint: "Name the host's files, as remote:/PATH.",
      },
    );
  [space.keepsFiles, space.keepsFolders, space.runFolder] = [plan.keepsFiles, true, plan.folder];
  cargo.addProject(plan.folder);
  const client: Plan['client'] = { root, folder: plan.folder };
  const folder = hostPathOf(plan.folder, client);
  // The workflow's source has been compiled, so the host needs none of it.
  const source = { file: undefined, definition: undefined, arg: undefined, args: undefined };
  return { ...input, ...source, folder, prepared: { ...prepared, plan: { ...plan, folder, client } } };
}
