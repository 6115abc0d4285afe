// Reads surf-cli's playbooks: a `playbook.json`, and a file for each operation in `ops/`.

import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import { textOf } from '../../machines/workflow/escape.ts';
import { isObject, type Fields, type Json } from '../../machines/workflow/plan.ts';
import type { Path } from '../base/jsonc.ts';
import { isReadMethod } from '../playbooks/requests.ts';
import { asLiteral, namesIn, placeholderFor } from '../playbooks/templates.ts';
import { parsePart, parseWhole } from './schema.ts';
import { errorAt, readSource, type Member, type Source } from './source.ts';

const json = z.unknown() as z.ZodType<Json>;
const fields = z.record(z.string(), json);
const origins = z.array(z.string()).optional();

const manifest = z.object({
  id: z.string().optional(),
  description: z.string().optional(),
  version: z.union([z.string(), z.number()]).optional(),
  origins,
});
const strategy = z.looseObject({
  using: z.enum(['network', 'workflow']),
  extract: z.strictObject({ jsonPath: z.string().optional(), field: z.string().optional() }).optional(),
});
const network = z.object({
  request: z.strictObject({
    method: z.string().optional(),
    url: z.string(),
    query: fields.optional(),
    headers: fields.optional(),
    body: json.optional(),
    authInputs: z.array(z.object({ env: z.string(), header: z.string() })).optional(),
  }),
});
const operation = z.object({
  id: z.string().optional(),
  description: z.string().optional(),
  effect: z.enum(['read', 'write']).optional(),
  origins,
  args: z
    .record(
      z.string(),
      z.object({
        required: z.boolean().optional(),
        desc: z.string().optional(),
        type: z.string().optional(),
        default: json.optional(),
      }),
    )
    .default({}),
  run: z.array(strategy).min(1),
});
type Strategy = z.infer<typeof strategy>;

const THEIR_PLACEHOLDER = /\{\{([\w.-]+)\}\}/g;
/** The members of a strategy that surf has no counterpart for. */
const DROPPED = ['expect', 'verify', 'acceptStatus', 'onError', 'stepDelay', 'autoWait'];

/** Their names may have dots, and may begin with a digit. */
const nameOf = (given: string): string => given.replaceAll('.', '_').replace(/^[\d-]/, '_$&');
const at = ({ source, path }: Member, ...more: Path): Member => ({ source, path: [...path, ...more] });

/** A value with our placeholders in place of theirs. `literal` is applied to the text between them. */
function translated(value: Json, literal: (text: string) => string): Json {
  if (Array.isArray(value)) return value.map((item) => translated(item, literal));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, translated(part, literal)]));
  if (typeof value !== 'string') return value;
  const pieces = value.split(THEIR_PLACEHOLDER);
  return pieces.map((piece, index) => (index % 2 ? placeholderFor(nameOf(piece)) : literal(piece))).join('');
}

function pathOf({ extract }: Strategy, member: Member, whole: string[]): string | undefined {
  const { jsonPath = '$', field } = extract ?? {};
  if (/^\$(\.[^.[\]*]+|\[\d+\])*$/.test(jsonPath) && (field === undefined || whole.includes(field)))
    return jsonPath.replace(/^\$\.?/, '') || undefined;
  throw errorAt(at(member, 'extract'), 'surf cannot extract this.', 'Give a "jsonPath" such as "$.data.items".');
}

function requestOf(given: Strategy, member: Member, args: Fields): Fields {
  const { url, query = {}, authInputs = [], ...rest } = parsePart(network, given, member).request;
  const encoded = (text: string): string => encodeURIComponent(text.toWellFormed());
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === null ? [] : `${encoded(name)}=${textOf(translated(textOf(value), encoded))}`,
  );
  const [address = ''] = textOf(translated(url, asLiteral)).split('#');
  const request = translated(rest as Fields, asLiteral) as Fields;
  // They read a secret header from a variable, and we take it as a secret argument.
  for (const { env, header } of authInputs) {
    args[nameOf(env.toLowerCase())] = { description: `The header ${header}`, required: true, secret: true };
    request.headers = { ...(request.headers as Fields), [header]: placeholderFor(nameOf(env.toLowerCase())) };
  }
  const pick = pathOf(given, member, ['body', 'bodyJson']);
  const joined = pairs.length > 0 ? `${address}${address.includes('?') ? '&' : '?'}${pairs.join('&')}` : address;
  return { url: joined, ...request, ...(pick && { pick }) };
}

/** A step with `tool` where it had its other name, `cmd`, and so for the steps inside it. */
function withTool(step: Json): Json {
  if (!isObject(step)) return step;
  const { cmd, ...rest } = step;
  return {
    ...(cmd !== undefined && { tool: cmd }),
    ...rest,
    ...(Array.isArray(step.steps) && { steps: step.steps.map(withTool) }),
    ...(step.until !== undefined && { until: withTool(step.until) }),
  };
}

function stepsOf(given: Strategy, member: Member): Json[] {
  const { steps } = parsePart(z.object({ steps: z.array(json).min(1) }), given, member);
  const path = pathOf(given, member, []);
  if (path && !path.startsWith('vars.'))
    throw errorAt(at(member, 'extract'), 'surf cannot extract this.', 'Name a variable, as in "$.vars.content".');
  // Their steps have our own `%{name}` for a variable, so it stays.
  return [
    ...steps.map((step) => withTool(translated(step, String))),
    ...(path ? [{ yield: `%{${path.slice(5)}}` }] : []),
  ];
}

function operationOf(source: Source, warn: (text: string) => void) {
  const { id, description, effect: stated, args: declared, run, origins: own } = parseWhole(operation, source);
  const sends = run.some(({ request }) => isObject(request) && !isReadMethod(textOf(request.method ?? 'GET')));
  const effect = stated ?? (sends || 'safety' in (source.value as Fields) ? 'write' : 'read');
  const [first, second, third] = run;
  if (third || (second && !(first!.using === 'network' && second.using === 'workflow')))
    throw errorAt(
      { source, path: ['run'] },
      'An operation has one request, then one workflow.',
      'Take the others out.',
    );
  const args: Fields = {};
  for (const [name, { desc, type = '', ...rest }] of Object.entries(declared))
    args[nameOf(name)] = { description: desc, ...rest, ...(/^(number|boolean)$/.test(type) && { type }) } as Fields;
  const made: Fields = {};
  for (const [index, given] of run.entries()) {
    const member = { source, path: ['run', index] };
    if (given.using === 'network') made.request = requestOf(given, member, args);
    // They never fall back after a write has been sent.
    else if (effect === 'read' || index === 0) made.steps = stepsOf(given, member);
    for (const dropped of DROPPED.filter((name) => name in given)) warn(`${source.name}: "${dropped}" is left out.`);
  }
  for (const [, name] of source.text.matchAll(THEIR_PLACEHOLDER))
    if (namesIn(made).includes(nameOf(name!))) args[nameOf(name!)] ??= { required: true };
  const text = JSON.stringify(made);
  if (/"(ref|target)":"@?e\d+"/.test(text))
    warn(`${source.name}: a step has a ref, which may be another element on a fresh load.`);
  if (text.includes('<redacted>')) warn(`${source.name}: a value is "<redacted>". Make it an argument.`);
  return { id, own, written: { description, effect, ...(Object.keys(args).length > 0 && { args }), ...made } };
}

/** A playbook of surf-cli's as one of ours, or undefined if it is not theirs. */
export function fromSurfCli(source: Source, warn: (text: string) => void): object | undefined {
  const folder = join(dirname(source.name), 'ops');
  if (!isObject(source.value) || 'ops' in source.value || !existsSync(folder) || !statSync(folder).isDirectory())
    return undefined;
  const { id: name, description, version, origins: listed = [] } = parseWhole(manifest, source);
  const ops = new Map<string, object>();
  const sites = new Set(listed);
  for (const file of readdirSync(folder)
    .filter((one) => /^[^.].*\.json$/i.test(one))
    .toSorted()) {
    const opSource = readSource(join(folder, file));
    const { id = file.slice(0, -'.json'.length), own = [], written } = operationOf(opSource, warn);
    if (ops.has(nameOf(id)))
      throw errorAt({ source: opSource, path: ['id'] }, `Two operations are named "${id}".`, 'Rename one.');
    if (nameOf(id) !== id) warn(`The operation ${id} is now ${nameOf(id)}.`);
    ops.set(nameOf(id), written);
    for (const site of own) sites.add(site);
  }
  if (ops.size === 0) throw errorAt({ source, path: [] }, `${folder} has no operation.`, 'Each is a .json file there.');
  const [origin] = sites;
  if (sites.size > 1) warn(`Requests are made from ${origin}, the first of its origins.`);
  return { name, description, version, origin, ops: Object.fromEntries(ops) };
}
