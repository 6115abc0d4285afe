import { dirname } from 'node:path';
import type { z } from 'zod';
import { textOf } from '../../machines/workflow/escape.ts';
import { MAX_NESTING, MAX_VARIABLES, MAX_WRITTEN_STEPS } from '../../machines/workflow/limits.ts';
import { isObject, PROBE } from '../../machines/workflow/plan.ts';
import type { Action, Fields, Json, Node, Program, Test } from '../../machines/workflow/plan.ts';
import { loopNames } from '../../machines/workflow/scope.ts';
import { parseDuration } from '../contract/duration.ts';
import { isSecret, type Declared } from './arguments.ts';
import { commandStep, toolAt } from './command-step.ts';
import { comparisonAt } from './comparisons.ts';
import { checkTemplate, flaw, within, type Place } from './name-scope.ts';
import { usedOperation } from './operation.ts';
import { checked, kinds, probe, SEE_DOCS, workflow, type Definition } from './schema.ts';
import { findWorkflow, isFile, shelved, type SearchRoots } from './search-path.ts';
import { readSource, suggestion, type Source } from './source.ts';

type Kind = keyof typeof kinds;
type Written<Name extends Kind> = z.infer<(typeof kinds)[Name]>;
type Extras = Partial<Pick<Node, 'title' | 'blocks' | 'as' | 'onError'>>;

/** A sub-workflow or a playbook's operation, whose steps have been added, and what it is given. */
interface Callee {
  title: string;
  help: string;
  declared: Declared;
  args: Fields;
  body: number[];
}

const kindNames = Object.keys(kinds) as Kind[];
const DEFAULT_BRANCHES = 8;
const TITLE_CHARS = 80;

const brief = (value: unknown): string =>
  textOf(value as Json)
    .replaceAll(/\s+/g, ' ')
    .slice(0, TITLE_CHARS);
const testTitle = (test: unknown): string =>
  isObject(test) && !('all' in test || 'any' in test)
    ? Object.entries(test)
        .map(([name, part]) =>
          name === 'not'
            ? `not ${testTitle(part)}`
            : ['value', 'tool'].includes(name)
              ? brief(part)
              : name === 'args'
                ? ''
                : `${name} ${brief(part)}`,
        )
        .join(' ')
        .trim()
    : brief(test);

/** Turns definitions into one program. Each method adds its nodes, and returns the places of the outermost. */
export class Compiler {
  readonly program: Program = { name: '', nodes: [], signatures: {} };
  /** Every definition that has been taken in. */
  readonly sources = new Set<Source>();
  /** The workflows and operations that are being read, from the outermost. */
  private readonly open: string[] = [];
  private readonly bound = new Set<string>();
  private written = 0;

  constructor(private readonly whereabouts: SearchRoots) {
    this.add({ kind: 'call', args: {}, defaults: {} });
  }

  add(action: Action, extras: Extras = {}): number {
    return this.program.nodes.push({ ...action, title: null, blocks: [], ...extras }) - 1;
  }

  isOpen(file: string, ...path: string[]): boolean {
    return this.open.includes([file, ...path].join('\n'));
  }

  /** The steps of one workflow, which see its arguments and nothing else. `steps` may add its own around them. */
  body(
    { args = {}, output }: Pick<Definition, 'args' | 'output'>,
    { source, path, depth }: Omit<Place, 'names'>,
    steps: (place: Place) => number[],
  ): number[] {
    const names = new Map(Object.entries(args).map(([name, argument]) => [name, isSecret(name, argument)]));
    const place = { source, path, depth, names };
    this.sources.add(source);
    this.open.push([source.name, ...path].join('\n'));
    const block = steps(place);
    this.open.pop();
    if (output === undefined) return block;
    checkTemplate(output, within(place, 'output'));
    return [...block, this.add({ kind: 'output', value: output })];
  }

  block(steps: unknown[], around: Place, ...path: (string | number)[]): number[] {
    const place = { ...within(around, ...path), depth: around.depth + 1 };
    if (place.depth > MAX_NESTING)
      throw flaw(
        place,
        `Steps are nested more than ${MAX_NESTING} deep.`,
        'Take some out of their loops or conditions.',
      );
    return steps.flatMap((step, index) => this.step(step, within(place, index)));
  }

  step(given: unknown, place: Place): number[] {
    if (++this.written > MAX_WRITTEN_STEPS)
      throw flaw(place, `A workflow has at most ${MAX_WRITTEN_STEPS} steps.`, 'Use "repeat" or "each".');
    const kind = isObject(given) ? kindNames.find((name) => name in given) : undefined;
    if (!kind) {
      const hints = Object.keys(isObject(given) ? given : {}).map((member) => suggestion(member, kindNames, ''));
      const otherwise = `A step is an object with one of: ${kindNames.join(', ')}.`;
      throw flaw(place, 'This is no step.', hints.find(Boolean) ?? otherwise);
    }
    const step = checked(kinds[kind], given, place.source, place.path) as Written<'then'>;
    if (step.if === undefined) return this.action(kind, step, place);

    const { asks, test } = this.condition(step.if, within(place, 'if'));
    const blocks =
      kind === 'then'
        ? [this.block(step.then, place, 'then'), this.block(step.else ?? [], place, 'else')]
        : [this.action(kind, step, place), []];
    const title = (kind === 'then' && step.name) || `if ${testTitle(step.if)}`;
    return [...asks, this.add({ kind: 'if', test }, { title, blocks })];
  }

  private action(kind: Kind, written: object, place: Place): number[] {
    const step = written as Written<'tool'> & Written<'approve'> & Record<Kind, Json>;
    if (kind === 'tool') return [this.command(step, place)];
    if (kind === 'repeat' || kind === 'each') return this.loop(written as Written<'each'>, kind, place);
    if (kind === 'parallel') return this.parallel(written as Written<'parallel'>, place);
    if (kind === 'workflow') return [this.call(written as Written<'workflow'>, place)];
    if (kind === 'try') return [this.attempt(written as Written<'try'>, place)];

    const given = step[kind];
    checkTemplate(given, within(place, kind));
    const names = kind === 'set' ? Object.keys(given as Fields) : [];
    for (const name of [...names, step.as]) this.declare(name, place);
    const extras = {
      title: step.name ?? `${kind} ${brief(kind === 'set' ? names.join(', ') : given)}`,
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

  private declare(name: string | undefined, place: Place): void {
    if (name === undefined) return;
    place.names.set(name, false);
    if (this.bound.add(name).size > MAX_VARIABLES)
      throw flaw(place, `A workflow has at most ${MAX_VARIABLES} names.`, 'Use a name again, or "collect" a list.');
  }

  command(step: Written<'tool'>, place: Place, isProbe?: boolean): number {
    const tool = toolAt(step.tool, place);
    if (tool.name === 'use') return this.use(step, place, isProbe);
    const command = commandStep(tool, step, place);
    const { as, onError = command.args.soft_fail ? 'continue' : undefined } = step;
    const given = Object.entries(command.args).filter(
      ([field, value]) => typeof value !== 'boolean' && !command.hides?.includes(field) && !(field in tool.implied),
    );
    const [, subject] = given.find(([field]) => tool.positionals.includes(field)) ?? given[0] ?? [];
    const title = step.name ?? `${step.tool} ${brief(subject)}`.trim();
    this.declare(as, place);
    // A plain wait needs no tab, so it is taken as a sleep.
    if (
      tool.name === 'wait' &&
      !isProbe &&
      !as &&
      Object.keys(command.args).length === 1 &&
      given.length === 1 &&
      given[0]![0] === tool.positionals[0] &&
      parseDuration(textOf(subject)) >= 0
    )
      return this.add({ kind: 'sleep', duration: subject! }, { title });
    this.program.signatures[tool.name] = { fields: tool.fields, positionals: tool.positionals, outputs: tool.outputs };
    return this.add({ ...command, isProbe }, { title, as, onError });
  }

  /** A command that is a condition is a step of its own, before the test of what it gave. */
  condition(given: unknown, place: Place): { asks: number[]; test: Test } {
    const isNegated = isObject(given) && Object.keys(given).join() === 'not';
    const [inner, at] = isNegated ? [given.not, within(place, 'not')] : [given, place];
    if (!isObject(inner) || !('tool' in inner)) return { asks: [], test: comparisonAt(given, place) };
    const step = checked(probe, inner, at.source, at.path);
    const test = { value: `%{${PROBE}}` };
    return { asks: [this.command({ ...step, as: PROBE }, at, true)], test: isNegated ? { not: test } : test };
  }

  private gathering(name: string | undefined, place: Place): number[] {
    this.declare(name, place);
    return name === undefined ? [] : [this.add({ kind: 'gather' }, { as: name })];
  }

  private loop(step: Written<'each'>, kind: 'repeat' | 'each', place: Place): number[] {
    const { steps, until, limit = 1, collect } = step;
    const over = (step as Record<string, unknown>)[kind] as Json;
    const item = kind === 'each' ? (step.as ?? 'item') : undefined;
    checkTemplate(over, within(place, kind));
    if (until !== undefined && limit > 1)
      throw flaw(
        within(place, 'until'),
        'Iterations that run side by side cannot stop at a condition.',
        'Leave out "limit" or "until".',
      );

    const own = [...loopNames, ...(item ? [item] : [])].filter((name) => !place.names.has(name));
    for (const name of own) place.names.set(name, false);
    const body = this.block(steps, place, 'steps');
    if (until !== undefined) {
      const { asks, test } = this.condition(until, within(place, 'until'));
      body.push(...asks, this.add({ kind: 'until', test }));
    }
    for (const name of own) place.names.delete(name);

    const words = [
      item ? `each ${item} of` : 'repeat',
      brief(over),
      until !== undefined && `until ${testTitle(until)}`,
    ];
    const title = step.name ?? words.filter(Boolean).join(' ');
    const loop = { kind: 'loop', [item ? 'list' : 'times']: over, item, limit, collects: !!collect } as const;
    return [this.add(loop, { title, blocks: [body] }), ...this.gathering(collect, place)];
  }

  private parallel({ name, parallel, limit = DEFAULT_BRANCHES, collect }: Written<'parallel'>, place: Place): number[] {
    const before = [...place.names];
    const blocks = parallel.map((branch, index) => {
      // A branch cannot count on what another has done.
      const apart = { ...within(place, 'parallel', index), names: new Map(before) };
      const block = Array.isArray(branch)
        ? this.block(branch, apart)
        : this.step(branch, { ...apart, depth: place.depth + 1 });
      for (const [known, isHidden] of apart.names) place.names.set(known, isHidden);
      return block;
    });
    if (place.depth >= MAX_NESTING) this.block([], place);
    const node = this.add({ kind: 'parallel', limit, collects: !!collect }, { title: name ?? 'parallel', blocks });
    return [node, ...this.gathering(collect, place)];
  }

  private attempt(step: Written<'try'>, place: Place): number {
    const tried = this.block(step.try, place, 'try');
    this.declare('error', place);
    return this.add(
      { kind: 'try' },
      { title: step.name ?? 'try', blocks: [tried, this.block(step.catch, place, 'catch')] },
    );
  }

  private call({ name, workflow: wanted, args = {}, as }: Written<'workflow'>, place: Place): number {
    const at = within(place, 'workflow');
    const from = isFile(place.source.name) ? dirname(place.source.name) : undefined;
    const found = findWorkflow(wanted, this.whereabouts, from);
    if (!found || !isFile(found.path)) {
      const known = shelved('workflows', this.whereabouts).map((one) => one.name);
      throw flaw(at, `There is no workflow "${wanted}".`, suggestion(wanted, known, 'See: surf workflow.list'));
    }
    if (this.isOpen(found.path)) throw flaw(at, `"${wanted}" would call itself.`, 'Use "repeat" with "until".');
    const source = readSource(found.path);
    const definition = checked(workflow, source.value, source, []);
    const body = this.body(definition, { source, path: [], depth: place.depth }, (inner) =>
      this.block(definition.steps, inner, 'steps'),
    );
    const help = `See: surf workflow.info ${wanted}`;
    return this.enter(
      { title: `workflow ${wanted}`, help, declared: definition.args ?? {}, args, body },
      { name, as },
      place,
    );
  }

  private use(step: Written<'tool'>, place: Place, isProbe?: boolean): number {
    if (isProbe || step.retry || step.onError === 'continue')
      throw flaw(
        place,
        '"use" stands for several steps, so it is no condition, and takes no "retry" or "onError".',
        'Put it in "try", with a "catch".',
      );
    return this.enter(usedOperation(this, step.args ?? {}, place, this.whereabouts), step, place);
  }

  private enter(
    { title, help, declared, args, body }: Callee,
    { name, as }: { name?: string; as?: string },
    place: Place,
  ): number {
    const names = Object.keys(declared);
    checkTemplate(args, within(place, 'args'));
    const unknown = Object.keys(args).find((one) => !names.includes(one));
    if (unknown !== undefined)
      throw flaw(
        within(place, 'args', unknown),
        `"${title}" has no argument "${unknown}".`,
        suggestion(unknown, names, help),
      );
    const defaults = Object.fromEntries(
      Object.entries(declared).flatMap(([one, { default: initial }]) =>
        initial === undefined ? [] : [[one, initial]],
      ),
    );
    const missing = names.find((one) => declared[one]!.required && !(one in defaults || one in args));
    if (missing) throw flaw(place, `"${title}" needs "${missing}".`, 'Give it in "args".');
    this.declare(as, place);
    return this.add({ kind: 'call', args, defaults }, { title: name ?? title, blocks: [body], as });
  }

  finish(name: string, body: number[]): Program {
    this.program.nodes[0]!.blocks = [body];
    return { ...this.program, name };
  }
}

export interface Compiled {
  program: Program;
  definition: Pick<Definition, 'name' | 'description' | 'args'>;
  sources: Source[];
}

/** Refuses the first flaw, with its line and column. `name` is for a definition that gives none. */
export function compile(source: Source, name: string, whereabouts: SearchRoots): Compiled {
  if (isObject(source.value) && 'semantic' in source.value)
    throw flaw({ source, path: ['semantic'] } as Place, 'surf has no semantic steps.', SEE_DOCS);
  const definition = checked(workflow, source.value, source, []);
  const compiler = new Compiler(whereabouts);
  const body = compiler.body(definition, { source, path: [], depth: 0 }, (place) =>
    compiler.block(definition.steps, place, 'steps'),
  );
  return { program: compiler.finish(definition.name ?? name, body), definition, sources: [...compiler.sources] };
}
