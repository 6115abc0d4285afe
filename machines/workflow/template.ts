import { escapeValue, textOf } from './escape.ts';
import { MAX_VALUE_BYTES } from './limits.ts';
import { isObject, StepFault, type Fields, type Json, type Syntax } from './plan.ts';

/** What a variable holds. A command's `value` is the main part of its output, and `details` is all of it. */
export interface Bound {
  value: Json;
  details?: Json;
  /** The output as its command prints it, if that is not the value itself. */
  text?: string;
}

export type Lookup = (name: string) => Bound | undefined;

export const filters = ['raw', 'json', 'name'] as const;

/** `%%{` is the way to write `%{` itself. */
const PLACEHOLDER = /%%\{|%\{([^{}]*)\}/g;
const REFERENCE = /^\s*([A-Za-z_$][\w-]*)((?:\.[\w-]+|\[\d+\])*)\s*(?:\|\s*(\w+)\s*)?$/;

export interface Reference {
  name: string;
  path: string[];
  filter: string | undefined;
}

function referenceOf(inner: string): Reference | undefined {
  const [, name, path = '', filter] = REFERENCE.exec(inner) ?? [];
  return name === undefined ? undefined : { name, path: path.match(/[\w-]+/g) ?? [], filter };
}

/** Each placeholder of a text as it is written, and what it names, if it is well formed. */
export function placeholdersIn(text: string): { written: string; reference: Reference | undefined }[] {
  return [...text.matchAll(PLACEHOLDER)].flatMap(([written, inner]) =>
    inner === undefined ? [] : { written, reference: referenceOf(inner) },
  );
}

/** The variables that a template's placeholders name, however deep they are in it. */
export function namesIn(template: Json): string[] {
  if (typeof template === 'string') return placeholdersIn(template).flatMap(({ reference }) => reference?.name ?? []);
  return typeof template === 'object' && template !== null ? Object.values(template).flatMap(namesIn) : [];
}

function follow(start: Json | undefined, path: string[]): Json | undefined {
  let value = start;
  for (const name of path) {
    const isReadable = typeof value === 'object' ? value !== null : typeof value === 'string' && name === 'length';
    if (!isReadable || !Object.hasOwn(value as object, name)) return undefined;
    value = (value as Fields)[name];
  }
  return value;
}

export interface Scope {
  lookup: Lookup;
  /** Whether a missing part of a value counts as nothing, rather than as an error. */
  isLenient?: boolean;
}

/** What a placeholder names, or undefined if there is no such thing. */
export function valueAt({ name, path }: Reference, lookup: Lookup): Json | undefined {
  const bound = lookup(name);
  // An answer's JSON hides its round's fields, since a field that it lacks must not become the round's.
  if (path[0] === '_round') return follow(bound?.details, path.slice(1));
  const value = follow(bound?.value, path);
  return value === undefined && !isObject(bound?.value) ? follow(bound?.details, path) : value;
}

/** Says that a placeholder names nothing, and what there is in its place. */
export function missingText({ name, path }: Reference, lookup: Lookup): string {
  const bound = lookup(name);
  const holder = [bound?.value, bound?.details].map((start) => follow(start, path.slice(0, -1))).find(isObject);
  const has = holder && path.length > 0 ? ` It has: ${Object.keys(holder).slice(0, 20).join(', ')}.` : '';
  return `%{${[name, ...path].join('.')}} names nothing.${has}`;
}

function resolve(reference: Reference, { lookup, isLenient }: Scope): Json | undefined {
  const { name, path, filter } = reference;
  const value = valueAt(reference, lookup);
  if (value === undefined && path.length > 0 && !isLenient && (lookup(name)?.value ?? null) !== null)
    throw new StepFault('bad_value', missingText(reference, lookup));
  if (filter === 'json') return JSON.stringify(value ?? null);
  return filter === 'name' ? textOf(value).split('/').at(-1) : value;
}

function renderText(text: string, syntax: Syntax, scope: Scope): Json | undefined {
  if (!text.includes('%{')) return text;
  const source = text.replaceAll(PLACEHOLDER, (written) => '_'.repeat(written.length));
  const [first] = placeholdersIn(text);
  const isWhole = first?.written === text;
  if (isWhole && first.reference && syntax !== 'js' && syntax !== 'pattern') {
    const value = resolve(first.reference, scope);
    const one = (item: Json): Json =>
      typeof item === 'string' && first.reference!.filter !== 'raw'
        ? escapeValue(item, syntax, { source, at: 0, isWhole })
        : item;
    if (value === undefined || value === null) return value;
    return syntax === 'json' ? textOf(value) : Array.isArray(value) ? value.map(one) : one(value);
  }
  let length = text.length;
  return text.replaceAll(PLACEHOLDER, (written, inner: string | undefined, at: number) => {
    const reference = inner === undefined ? undefined : referenceOf(inner);
    if (!reference) return inner === undefined ? '%{' : written;
    const value = resolve(reference, scope);
    const piece = reference.filter === 'raw' ? textOf(value) : escapeValue(value, syntax, { source, at, isWhole });
    if ((length += piece.length) > MAX_VALUE_BYTES) throw new StepFault('limit_exceeded', 'The text is too long.');
    return piece;
  });
}

const syntaxByName: Record<string, Syntax> = {
  code: 'js',
  expression: 'js',
  script: 'js',
  selector: 'selector',
  target: 'selector',
  into: 'selector',
  url: 'url',
  urls: 'url',
};

export const syntaxNamed = (field: string): Syntax | undefined =>
  Object.hasOwn(syntaxByName, field) ? syntaxByName[field] : undefined;

/** Fills in a template's placeholders. A template that is a single placeholder keeps its value's type. */
export function render(template: Json, scope: Scope, syntax: Syntax = 'text'): Json | undefined {
  if (typeof template === 'string') return renderText(template, syntax, scope);
  if (syntax === 'json' && typeof template === 'object') return JSON.stringify(renderActions(template, scope));
  if (Array.isArray(template)) return template.map((item) => render(item, scope, syntax) ?? null);
  return isObject(template) ? renderFields(template, scope) : template;
}

/** Renders a JSON field. It may hold whole commands, as a batch does, so a member's syntax goes by its name. */
function renderActions(template: Json, scope: Scope, syntax?: Syntax): Json {
  if (Array.isArray(template)) return template.map((item) => renderActions(item, scope, syntax));
  if (!isObject(template)) return render(template, scope, syntax) ?? null;
  const entries = Object.entries(template);
  return Object.fromEntries(entries.map(([name, value]) => [name, renderActions(value, scope, syntaxNamed(name))]));
}

/** Renders each field. One whose value is an argument that was not given is left out. */
export function renderFields(fields: Fields, scope: Scope, syntax: Record<string, Syntax> = {}): Fields {
  const entries = Object.entries(fields).flatMap(([name, template]): [string, Json][] => {
    const value = render(template, scope, Object.hasOwn(syntax, name) ? syntax[name] : 'text');
    return value === undefined ? [] : [[name, value]];
  });
  return Object.fromEntries(entries);
}
