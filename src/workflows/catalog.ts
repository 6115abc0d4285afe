import { z } from 'zod';
import type { FieldKind, Route, Signature, Syntax } from '../../machines/workflow/plan.ts';
import { syntaxNamed } from '../../machines/workflow/template.ts';
import { spellings } from '../compat/index.ts';
import { isRepeatable, type Command, type FlagMeta } from '../contract/define.ts';
import { isCommaList } from '../contract/describe.ts';
import { allCommands } from '../contract/index.ts';
import { request } from '../contract/workflows/request.ts';
import { isOutput } from '../home/outputs.ts';
import { providerNames } from '../providers/index.ts';

type Declared = Pick<Command, 'name' | 'aliases' | 'positionals' | 'input'>;

/** A command as a step. */
export interface Tool extends Signature {
  name: string;
  route: Route;
  repeatable: boolean;
  input: z.ZodObject;
  required: string[];
  syntax: Record<string, Syntax>;
  /** Fields by their one-letter flags. */
  shorts: Record<string, string>;
  /** Fields whose one value is a list with commas. */
  commaLists: string[];
  /** What its name alone says, as `claude` says the provider. */
  implied: Record<string, string>;
}

/** Ours that the command line runs, wholly or in part, in its own process. */
const inCaller =
  /^(cdp|config|doctor|download|extension\.\w+|extract|install|logs|playbook\.\w+|service|setup|skills|sources|verify|workflow\.(list|info|validate))$/;
/** Spellings that queue one round, wait for it, and then make something of it. */
const awaitsRound = /^(\w+\.submit|aistudio\.build|web-ai (query|code))$/;
const readers = /^(config|doctor|logs|models|profiles|result|rounds|runs|show|status|verify|tab\.list|focus\.state)$/;

export const neverSteps: Record<string, string> = {
  do: 'Write a sub-workflow as { "workflow": NAME }.',
  ...Object.fromEntries(
    ['down', 'stop', 'uninstall'].map((name) => [name, 'It would stop the engine that runs the workflow.']),
  ),
  ...Object.fromEntries(
    ['workflow.trust', 'playbook.trust', 'pb.trust'].map((name) => [name, 'Only the user gives trust.']),
  ),
  dashboard: "It gives a person's browser a key to the engine. Open it beside the workflow, and see its Runs page.",
  watch: 'It may never end. To wait for a round, ask it in a step; to look at one, use "status" or "show".',
  ...Object.fromEntries(
    ['demo', 'mcp', 'sim'].map((name) => [name, 'It serves until it is stopped. Start it beside the workflow.']),
  ),
};

type Field = FlagMeta & { type?: string; default?: unknown };

function kindOf({ type, value, default: initial }: Field): FieldKind {
  if (value === 'JSON') return 'other';
  if (type === 'boolean') return initial === true ? 'negated' : 'toggle';
  return type === 'string' ? 'text' : type === 'array' ? 'list' : 'other';
}

function syntaxOf(field: string, { value = '', type }: Field, isOnPage: boolean): Syntax | undefined {
  if (value === 'FILE' || value === 'DIR') return 'path';
  if (value === 'JSON') return 'json';
  if (value.startsWith('URL')) return 'url';
  if (/SELECTOR|CSS|ELEMENT/.test(value)) return 'selector';
  // Elsewhere a `code` is an error's, and a `target` a folder.
  return !isOnPage || type === 'boolean' ? undefined : syntaxNamed(field);
}

function routeOf(declared: Declared): Route {
  const { name, input } = declared;
  if (awaitsRound.test(name) && !('output' in declared)) return 'round';
  if (!('output' in declared) || inCaller.test(name)) return 'caller';
  if (name === 'ask' || name === 'follow') return 'round';
  return 'session' in input.shape || name === 'tab.new' ? 'page' : 'engine';
}

function toolOf(declared: Declared, implied = {}): Tool {
  const { name, input, positionals = [] } = declared;
  const schema = z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
  const fields = Object.entries(schema.properties as Record<string, Field>).filter(([, { internal }]) => !internal);
  const route = routeOf(declared);
  const isOnPage = route !== 'round' && 'session' in input.shape;
  return {
    name,
    route,
    input,
    positionals,
    implied,
    repeatable: readers.test(name) || isRepeatable(declared as Command),
    required: schema.required ?? [],
    fields: Object.fromEntries(fields.map(([field, meta]) => [field, kindOf(meta)])),
    outputs: fields.flatMap(([field, meta]) => (isOutput(field, meta) ? field : [])),
    commaLists: fields.flatMap(([field, meta]) => (isCommaList(meta) ? field : [])),
    shorts: Object.fromEntries(fields.flatMap(([field, { short }]) => (short ? [[short, field]] : []))),
    syntax: Object.fromEntries(fields.map(([field, meta]) => [field, syntaxOf(field, meta, isOnPage) ?? 'text'])),
  };
}

/** Later rows win: ours over other tools' spellings, and a site's name is a round like any other. */
function listTools(): Map<string, () => Tool> {
  const ours = [...allCommands.filter(({ example }) => example !== null), request];
  const rows = [...spellings, ...ours].flatMap((declared) =>
    [declared.name, ...(declared.aliases ?? [])].map(
      (name) => [name.replaceAll(' ', '.'), () => toolOf(declared)] as const,
    ),
  );
  const ask = ours.find(({ name }) => name === 'ask')!;
  const sites = providerNames().map((provider) => [provider, () => toolOf(ask, { provider })] as const);
  const renamed = rows.flatMap(([name, make]) =>
    ['ask', 'follow'].includes(name) ? [[`oracle.${name}`, make] as const] : [],
  );
  return new Map([...rows, ...sites, ...renamed]);
}

const makers = listTools();
const made = new Map<string, Tool | undefined>();

export const toolNames = (): string[] => [...makers.keys()].filter((name) => !Object.hasOwn(neverSteps, name));

/** Two words, as in `cookie list`, are the same as one with a dot. */
export function toolNamed(given: string): Tool | undefined {
  const name = given.replaceAll(' ', '.');
  if (!made.has(name)) made.set(name, makers.get(name)?.());
  return made.get(name);
}

/** `full-page`, `fullPage` and `full_page` are one field. */
export const fieldName = (given: string): string =>
  given.replaceAll(/(?<=[a-z\d])[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).replaceAll('-', '_');
