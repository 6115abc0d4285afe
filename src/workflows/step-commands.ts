import type { z } from 'zod';
import { isOwnVerb, type FieldKind, type Route, type Signature, type Syntax } from '../../machines/workflow/plan.ts';
import { syntaxNamed } from '../../machines/workflow/template.ts';
import { compatCommands } from '../compat/index.ts';
import type { Command } from '../contract/define.ts';
import { fieldsOf, isCommaList, type FieldSchema } from '../contract/describe.ts';
import { allCommands, commands } from '../contract/index.ts';
import { mayRepeatAsStep } from '../contract/traits.ts';
import { fileSteps } from '../contract/workflows/file-steps.ts';
import { request } from '../contract/workflows/request.ts';
import { providerNames } from '../providers/index.ts';

type Declaration = Pick<Command, 'name' | 'aliases' | 'positionals' | 'input' | 'step' | 'repeat' | 'printsContent'>;

/** What the compiler knows of a command that a step names under `tool`. */
export interface StepCommand extends Signature {
  name: string;
  route: Route;
  repeatable: boolean;
  printsContent: Command['printsContent'];
  input: z.ZodObject;
  required: string[];
  syntax: Record<string, Syntax>;
  /** Fields by their one-letter flags. */
  shorts: Record<string, string>;
  /** Fields whose one value is a list with commas. */
  commaLists: string[];
  /** Fields whose flag may be given without a value. */
  optionalValues?: string[];
  /** The fields that its name sets, as `claude` sets the provider. */
  implied: Record<string, string>;
}

function kindOf({ type, value, default: initial }: FieldSchema): FieldKind {
  if (value === 'JSON') return 'other';
  if (type === 'boolean') return initial === true ? 'negated' : 'toggle';
  return type === 'string' ? 'text' : type === 'array' ? 'list' : 'other';
}

function syntaxOf(field: string, { value = '', type, path }: FieldSchema, isOnPage: boolean): Syntax | undefined {
  if (path) return 'path';
  if (value === 'JSON') return 'json';
  if (value.startsWith('URL')) return 'url';
  if (/SELECTOR|CSS|ELEMENT/.test(value)) return 'selector';
  // A field's name gives its syntax only in a browser command: elsewhere `code` is an error's, and `target` a folder.
  return !isOnPage || type === 'boolean' ? undefined : syntaxNamed(field);
}

export function stepCommandOf(declaration: Declaration, route: Route, implied = {}): StepCommand {
  const { name, input, positionals = [] } = declaration;
  const fields = Object.entries(fieldsOf(declaration));
  const isOnPage = route !== 'round' && 'session' in input.shape;
  return {
    name,
    route,
    input,
    positionals,
    implied,
    repeatable: mayRepeatAsStep(declaration),
    printsContent: declaration.printsContent,
    required: fields.flatMap(([field, { isRequired }]) => (isRequired ? field : [])),
    fields: Object.fromEntries(fields.map(([field, meta]) => [field, kindOf(meta)])),
    outputs: fields.flatMap(([field, meta]) => (meta.path === 'out' ? field : [])),
    commaLists: fields.flatMap(([field, meta]) => (isCommaList(meta) ? field : [])),
    optionalValues: fields.flatMap(([field, meta]) => (meta.isValueOptional ? field : [])),
    shorts: Object.fromEntries(fields.flatMap(([field, { short }]) => (short ? [[short, field]] : []))),
    syntax: Object.fromEntries(fields.map(([field, meta]) => [field, syntaxOf(field, meta, isOnPage) ?? 'text'])),
  };
}

const dotted = (name: string): string => name.replaceAll(' ', '.');
const byName = (command: Declaration, as = command) =>
  [command.name, ...(command.aliases ?? [])].map((name) => [dotted(name), as] as const);

/** The steps that the command line does not offer. */
const stepsOnly = [request, commands['semantic.step'], ...Object.values(fileSteps)];

/** The declarations by name. surf's own come last, so that they win over compat commands. */
const declarations = new Map([
  ...compatCommands.flatMap((compat) => byName(compat, compat.stepAs && commands[compat.stepAs])),
  ...[...allCommands.filter(({ example }) => example !== null), ...stepsOnly].flatMap((command) => byName(command)),
]);
const cache = new Map<Declaration, StepCommand>();

/** The hint that says where a step's fields are listed. */
export const helpFor = ({ name }: StepCommand): string =>
  stepsOnly.some((step) => step.name === name) ? 'See docs/workflows.md.' : `See: surf ${name} --help`;

/** Why this command cannot be a step, if it cannot. */
export function refusalOf(name: string): string | undefined {
  const step = declarations.get(dotted(name))?.step;
  return typeof step === 'object' ? step.refused : undefined;
}

export const stepCommandNames = (): string[] =>
  [...new Set([...declarations.keys(), ...providerNames()])].filter((name) => !refusalOf(name));

/** Two words, as in `cookie list`, are the same as one with a dot. A site's name means `ask` at that site. */
export function stepCommandNamed(name: string): StepCommand | undefined {
  const declaration = declarations.get(dotted(name));
  const isTaken = declaration && (declaration.step !== 'round' || isOwnVerb(name));
  if (!isTaken && providerNames().includes(name)) return stepCommandOf(commands.ask, 'round', { provider: name });
  if (!declaration) return undefined;
  // A command that is refused still has its flags, so that the refusal is the error that the user sees.
  const route = typeof declaration.step === 'string' ? declaration.step : 'caller';
  if (!cache.has(declaration)) cache.set(declaration, stepCommandOf(declaration, route));
  return cache.get(declaration);
}

/** `full-page`, `fullPage` and `full_page` are one field. */
export const fieldName = (given: string): string =>
  given.replaceAll(/(?<=[a-z\d])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).replaceAll('-', '_');
