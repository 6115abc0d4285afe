import { dirname } from 'node:path';
import type { z } from 'zod';
import { textOf } from '../../machines/workflow/escape.ts';
import { MAX_NESTING, MAX_VARIABLES, MAX_WRITTEN_STEPS } from '../../machines/workflow/limits.ts';
import {
  isObject,
  PROBE,
  type Action,
  type Fields,
  type Json,
  type Node,
  type Program,
  type Test,
} from '../../machines/workflow/plan.ts';
import { loopNames } from '../../machines/workflow/scope.ts';
import { parseDuration } from '../contract/duration.ts';
import { namesIn } from '../../machines/workflow/template.ts';
import { isSecret, type DeclaredArguments } from './arguments.ts';
import { comparisonAt } from './comparisons.ts';
import { commandStep, stepCommandAt } from './compile-command.ts';
import { checkTemplate, within, type Location } from './location.ts';
import { addUsedOperation } from './operation.ts';
import { parsePart, parseWhole, probe, stepSchemas, workflow, type Definition } from './schema.ts';
import { findWorkflow, isFile, usableFiles, type SearchRoots } from './search-path.ts';
import { compileSemantic, isSemantic } from './semantic.ts';
import { errorAt, readSource, suggestion, type Source } from './source.ts';

type Kind = keyof typeof stepSchemas;
type Written<Name extends Kind> = z.infer<(typeof stepSchemas)[Name]>;
type Extras = Partial<Pick<Node, 'title' | 'blocks' | 'as' | 'onError'>>;

/** A sub-workflow or a playbook's operation, whose steps have been added, and what it is given. */
interface Callee {
  title: string;
  help: string;
  declared: DeclaredArguments;
  args: Fields;
  body: number[];
}

const kindNames = Object.keys(stepSchemas) as Kind[];
const DEFAULT_BRANCHES = 8;
const TITLE_CHARS = 80;

const abbreviate = (value: unknown): string =>
  textOf(value as Json)
    .replaceAll(/\s+/g, ' ')
    .slice(0, TITLE_CHARS);

function testTitle(test: unknown): string {
  if (!isObject(test) || 'all' in test || 'any' in test) return abbreviate(test);
  const words = Object.entries(test).map(([name, part]) => {
    if (name === 'not') return `not ${testTitle(part)}`;
    if (name === 'value' || name === 'tool') return abbreviate(part);
    return name === 'args' ? '' : `${name} ${abbreviate(part)}`;
  });
  return words.join(' ').trim();
}

/** Turns definitions into one program. Each method adds nodes to it, and returns the indexes of the outermost. */
export class Compiler {
  readonly program: Program = { name: '', nodes: [], signatures: {} };
  /** Every definition that has been compiled into the program. */
  readonly sources = new Set<Source>();
  /** The workflows and operations that are being compiled, outermost first. It detects recursion. */
  private readonly open: string[] = [];
  /** The arguments of each of those. */
  private readonly declared: DeclaredArguments[] = [];
  private readonly bound = new Set<string>();
  private written = 0;

  constructor(private readonly roots: SearchRoots) {
    this.add({ kind: 'call', args: {}, defaults: {} });
  }

  add(action: Action, extras: Extras = {}): number {
    return this.program.nodes.push({ ...action, title: null, blocks: [], ...extras }) - 1;
  }

  isOpen(file: string, ...path: string[]): boolean {
    return this.open.includes([file, ...path].join('\n'));
  }

  /** Compiles one workflow's body, in which only its own arguments can be named. `steps` adds the steps. */
  body(
    { args = {}, output }: Pick<Definition, 'args' | 'output'>,
    { source, path, depth }: Omit<Location, 'names'>,
    steps: (location: Location) => number[],
  ): number[] {
    const secrecy = (): [string, boolean][] => Object.entries(args).map(([name, one]) => [name, isSecret(name, one)]);
    const [before, nodes, written] = [secrecy(), this.program.nodes.length, this.written];
    const location = { source, path, depth, names: new Map(before) };
    this.sources.add(source);
    this.open.push([source.name, ...path].join('\n'));
    this.declared.push(args);
    const block = steps(location);
    this.declared.pop();
    this.open.pop();
    // A callee has made an argument secret, so the steps are checked again for any that would store it.
    if (String(secrecy()) !== String(before)) {
      [this.program.nodes.length, this.written] = [nodes, written];
      return this.body({ args, output }, { source, path, depth }, steps);
    }
    if (output === undefined) return block;
    checkTemplate(output, within(location, 'output'));
    return [...block, this.add({ kind: 'output', value: output })];
  }

  /** Compiles a whole workflow's steps. */
  workflow(source: Source, depth: number): { definition: Definition; body: number[] } {
    if (isSemantic(source))
      throw errorAt({ source, path: ['semantic'] }, 'A semantic workflow cannot be a step.', 'Run it with: surf do');
    const definition = parseWhole(workflow, source);
    const body = this.body(definition, { source, path: [], depth }, (at) => this.block(definition.steps, at, 'steps'));
    return { definition, body };
  }

  block(steps: unknown[], around: Location, ...path: (string | number)[]): number[] {
    const location = { ...within(around, ...path), depth: around.depth + 1 };
    if (location.depth > MAX_NESTING)
      throw errorAt(
        location,
        `Steps are nested more than ${MAX_NESTING} deep.`,
        'Take some out of their loops or conditions.',
      );
    return steps.flatMap((step, index) => this.step(step, within(location, index)));
  }

  step(given: unknown, location: Location): number[] {
    if (++this.written > MAX_WRITTEN_STEPS)
      throw errorAt(location, `A workflow has at most ${MAX_WRITTEN_STEPS} steps.`, 'Use "repeat" or "each".');
    const kind = isObject(given) ? kindNames.find((name) => name in given) : undefined;
    if (!kind) {
      const hints = Object.keys(isObject(given) ? given : {}).map((member) => suggestion(member, kindNames, ''));
      const otherwise = `A step is an object with one of: ${kindNames.join(', ')}.`;
      throw errorAt(location, 'This is no step.', hints.find(Boolean) ?? otherwise);
    }
    const step = parsePart(stepSchemas[kind], given, location) as Written<'then'>;
    if (step.if === undefined) return this.action(kind, step, location);

    const { probes, test } = this.condition(step.if, within(location, 'if'));
    const blocks =
      kind === 'then'
        ? [this.block(step.then, location, 'then'), this.block(step.else ?? [], location, 'else')]
        : [this.action(kind, step, location), []];
    const title = (kind === 'then' && step.name) || `if ${testTitle(step.if)}`;
    return [...probes, this.add({ kind: 'if', test }, { title, blocks })];
  }

  private action(kind: Kind, written: object, location: Location): number[] {
    const step = written as Written<'tool'> & Written<'approve'> & Record<Kind, Json>;
    if (kind === 'tool') return [this.command(step, location)];
    if (kind === 'repeat' || kind === 'each') return this.loop(written as Written<'each'>, kind, location);
    if (kind === 'parallel') return this.parallel(written as Written<'parallel'>, location);
    if (kind === 'workflow') return [this.call(written as Written<'workflow'>, location)];
    if (kind === 'try') return [this.attempt(written as Written<'try'>, location)];

    const given = step[kind];
    checkTemplate(given, within(location, kind));
    const names = kind === 'set' ? Object.keys(given as Fields) : [];
    for (const name of [...names, step.as]) this.declare(name, location);
    const extras = {
      title: step.name ?? `${kind} ${abbreviate(kind === 'set' ? names.join(', ') : given)}`,
      as: step.as,
      onError: step.onError,
    };
    if (kind === 'set') return [this.add({ kind, values: given as Fields }, extras)];
    if (kind === 'yield') return [this.add({ kind: 'output', value: given })];
    if (kind === 'sleep') return [this.add({ kind, duration: given }, extras)];
    if (kind === 'fail') return [this.add({ kind, message: given as string }, extras)];
    const timeoutMs = step.timeout === undefined ? undefined : parseDuration(step.timeout);
    const wants = kind === 'approve' ? 'approval' : 'input';
    return [this.add({ kind: 'person', wants, message: given as string, timeoutMs }, extras)];
  }

  private declare(name: string | undefined, location: Location): void {
    if (name === undefined) return;
    location.names.set(name, false);
    if (this.bound.add(name).size > MAX_VARIABLES)
      throw errorAt(
        location,
        `A workflow has at most ${MAX_VARIABLES} names.`,
        'Use a name again, or "collect" a list.',
      );
  }

  command(step: Written<'tool'>, location: Location, isProbe?: boolean): number {
    const tool = stepCommandAt(step.tool, location);
    if (tool.name === 'use') return this.use(step, location, isProbe);
    const command = commandStep(tool, step, location);
    const { as, onError = command.args.soft_fail ? 'continue' : undefined } = step;
    const given = Object.entries(command.args).filter(
      ([field, value]) => typeof value !== 'boolean' && !command.hides?.includes(field) && !(field in tool.implied),
    );
    const [, subject] = given.find(([field]) => tool.positionals.includes(field)) ?? given[0] ?? [];
    const title = step.name ?? `${step.tool} ${abbreviate(subject)}`.trim();
    this.declare(as, location);
    // A plain wait needs no tab, so it is taken as a sleep.
    const hasOnlyTime = Object.keys(command.args).length === 1 && given[0]?.[0] === tool.positionals[0];
    if (tool.name === 'wait' && !isProbe && !as && hasOnlyTime && parseDuration(textOf(subject)) >= 0)
      return this.add({ kind: 'sleep', duration: subject! }, { title });
    this.program.signatures[tool.name] = { fields: tool.fields, positionals: tool.positionals, outputs: tool.outputs };
    return this.add({ ...command, isProbe }, { title, as, onError });
  }

  /** Compiles a condition. If it is a command, that becomes a step of its own (a probe) before the test. */
  condition(given: unknown, location: Location): { probes: number[]; test: Test } {
    const isNegated = isObject(given) && Object.keys(given).join() === 'not';
    const [inner, at] = isNegated ? [given.not, within(location, 'not')] : [given, location];
    if (!isObject(inner) || !('tool' in inner)) return { probes: [], test: comparisonAt(given, location) };
    const step = parsePart(probe, inner, at);
    const test = { value: `%{${PROBE}}` };
    return { probes: [this.command({ ...step, as: PROBE }, at, true)], test: isNegated ? { not: test } : test };
  }

  private gatherNodes(name: string | undefined, location: Location): number[] {
    this.declare(name, location);
    return name === undefined ? [] : [this.add({ kind: 'gather' }, { as: name })];
  }

  private loop(step: Written<'each'>, kind: 'repeat' | 'each', location: Location): number[] {
    const { steps, until, limit = 1, collect } = step;
    const over = (step as Record<string, unknown>)[kind] as Json;
    const item = kind === 'each' ? (step.as ?? 'item') : undefined;
    checkTemplate(over, within(location, kind));
    if (until !== undefined && limit > 1)
      throw errorAt(
        within(location, 'until'),
        'Iterations that run side by side cannot stop at a condition.',
        'Leave out "limit" or "until".',
      );

    const own = [...loopNames, ...(item ? [item] : [])].filter((name) => !location.names.has(name));
    for (const name of own) location.names.set(name, false);
    const body = this.block(steps, location, 'steps');
    if (until !== undefined) {
      const { probes, test } = this.condition(until, within(location, 'until'));
      body.push(...probes, this.add({ kind: 'until', test }));
    }
    for (const name of own) location.names.delete(name);

    const words = [
      item ? `each ${item} of` : 'repeat',
      abbreviate(over),
      until !== undefined && `until ${testTitle(until)}`,
    ];
    const title = step.name ?? words.filter(Boolean).join(' ');
    const loop = { kind: 'loop', [item ? 'list' : 'times']: over, item, limit, collects: !!collect } as const;
    return [this.add(loop, { title, blocks: [body] }), ...this.gatherNodes(collect, location)];
  }

  private parallel(step: Written<'parallel'>, location: Location): number[] {
    const { name, parallel, limit = DEFAULT_BRANCHES, collect } = step;
    const before = [...location.names];
    const blocks = parallel.map((branch, index) => {
      // A branch cannot count on what another has done.
      const branchLocation = { ...within(location, 'parallel', index), names: new Map(before) };
      const block = Array.isArray(branch)
        ? this.block(branch, branchLocation)
        : this.step(branch, { ...branchLocation, depth: location.depth + 1 });
      for (const [known, isHidden] of branchLocation.names) location.names.set(known, isHidden);
      return block;
    });
    if (location.depth >= MAX_NESTING) this.block([], location);
    const node = this.add({ kind: 'parallel', limit, collects: !!collect }, { title: name ?? 'parallel', blocks });
    return [node, ...this.gatherNodes(collect, location)];
  }

  private attempt(step: Written<'try'>, location: Location): number {
    const tried = this.block(step.try, location, 'try');
    this.declare('error', location);
    const caught = this.block(step.catch, location, 'catch');
    return this.add({ kind: 'try' }, { title: step.name ?? 'try', blocks: [tried, caught] });
  }

  private call({ name, workflow: wanted, args = {}, as }: Written<'workflow'>, location: Location): number {
    const at = within(location, 'workflow');
    const from = isFile(location.source.name) ? dirname(location.source.name) : undefined;
    const found = findWorkflow(wanted, this.roots, from);
    if (!found || !isFile(found.path)) {
      const known = usableFiles('workflows', this.roots).map((one) => one.name);
      throw errorAt(at, `There is no workflow "${wanted}".`, suggestion(wanted, known, 'See: surf workflow.list'));
    }
    if (this.isOpen(found.path)) throw errorAt(at, `"${wanted}" would call itself.`, 'Use "repeat" with "until".');
    const { definition, body } = this.workflow(readSource(found.path), location.depth);
    const help = `See: surf workflow.info ${wanted}`;
    const callee = { title: `workflow ${wanted}`, help, declared: definition.args ?? {}, args, body };
    return this.enter(callee, { name, as }, location);
  }

  private use(step: Written<'tool'>, location: Location, isProbe?: boolean): number {
    if (isProbe || step.retry || step.onError === 'continue')
      throw errorAt(
        location,
        '"use" stands for several steps, so it is no condition, and takes no "retry" or "onError".',
        'Put it in "try", with a "catch".',
      );
    return this.enter(addUsedOperation(this, step.args ?? {}, location, this.roots), step, location);
  }

  private enter(callee: Callee, { name, as }: { name?: string; as?: string }, location: Location): number {
    const { title, help, declared, args, body } = callee;
    const names = Object.keys(declared);
    checkTemplate(args, within(location, 'args'));
    const unknown = Object.keys(args).find((one) => !names.includes(one));
    if (unknown !== undefined) {
      const hint = suggestion(unknown, names, help);
      throw errorAt(within(location, 'args', unknown), `"${title}" has no argument "${unknown}".`, hint);
    }
    this.passSecrecyUp(callee);
    const defaults: Fields = {};
    for (const [one, argument] of Object.entries(declared))
      if (argument.default !== undefined) defaults[one] = argument.default;
    const missing = names.find((one) => declared[one]!.required && !(one in defaults || one in args));
    if (missing) throw errorAt(location, `"${title}" needs "${missing}".`, 'Give it in "args".');
    this.declare(as, location);
    return this.add({ kind: 'call', args, defaults }, { title: name ?? title, blocks: [body], as });
  }

  /** Makes secret each argument that the callee takes as one, since secrets are set apart only at a run's start. */
  private passSecrecyUp({ declared, args }: Callee): void {
    const given = Object.entries(args).filter(([name]) => isSecret(name, declared[name]!));
    for (const name of given.flatMap(([, template]) => namesIn(template))) {
      const own = this.declared.at(-1)?.[name];
      if (own) own.secret ??= true;
    }
  }

  finish(name: string, body: number[]): Program {
    this.program.nodes[0]!.blocks = [body];
    return { ...this.program, name };
  }
}

/** Compiles a workflow, or throws its first error with a line and column. `name` is used if it has none of its own. */
export function compile(source: Source, name: string, roots: SearchRoots) {
  const compiler = new Compiler(roots);
  const { definition, body } = isSemantic(source) ? compileSemantic(compiler, source) : compiler.workflow(source, 0);
  return { program: compiler.finish(definition.name ?? name, body), definition, sources: [...compiler.sources] };
}
