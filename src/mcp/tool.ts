import { isAbsolute, resolve } from 'node:path';
import type { Tool as Listing } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { alreadyExists, failureOf, SurfError } from '../base/errors.ts';
import type { CommandContext } from '../client/caller.ts';
import { withAbsolutePaths } from '../client/paths.ts';
import { assertAbsolutePaths } from '../contract/browser-commands.ts';
import { idFieldsOf } from '../contract/describe.ts';
import type { FlagMeta } from '../contract/fields.ts';
import { needsOfFields } from '../contract/needs.ts';
import { parseInput } from '../contract/parse-input.ts';
import type { RoundView } from '../contract/rounds/views.ts';
import { assertNeedsMet } from '../home/access/index.ts';
import { wouldReplace } from '../home/outputs.ts';

export type Fields = Record<string, unknown>;

export interface ToolCall {
  caller: CommandContext;
  /** Whether the call came over HTTP, from a client whose folder is unknown. */
  isRemote: boolean;
  /** The largest reply that this client takes. */
  maxBytes: number;
  /** What a wait may still take, or `wanted` if that is less. */
  timeLeft: (wanted?: string | number) => string;
  onUpdate: (round: RoundView) => void;
}

/** What a tool returns, at any length: `reply.ts` pages every tool's result. */
export interface ToolResult {
  value: Fields;
  isError?: boolean;
  /** The field of `value` that is also given as text of its own, unescaped. */
  answerIn?: string;
  /** Given in place of `value`'s JSON. It must say nothing that `value` does not, since some clients show only that. */
  text?: string | undefined;
  /** The job whose answer this is. It is marked as collected once the agent has been given the last page. */
  collects?: string | undefined;
  images?: { data: string; mimeType: string }[];
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  annotations: Listing['annotations'];
  /** The fields that are listed with no description, since the tool's own says where to find them. */
  undescribed?: string[];
  /** The tool decides what to do about an output that exists. For any other tool, that is refused. */
  checksOwnOutputs?: boolean;
  /** Shortens the value of a result, unless the server gives whole replies. */
  lean?: (value: Fields) => Fields;
  run(input: z.output<Input>, call: ToolCall): Promise<ToolResult>;
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>): Tool => tool as Tool;

const schemaOf = ({ input }: Pick<Tool, 'input'>) => z.toJSONSchema(input, { io: 'input', target: 'draft-7' });
const fieldsOf = (tool: Pick<Tool, 'input'>) =>
  Object.entries(schemaOf(tool).properties as Record<string, FlagMeta & Fields>);

export const outputFieldsOf = (tool: Pick<Tool, 'input'>): string[] =>
  fieldsOf(tool).flatMap(([field, meta]) => (meta.path === 'out' ? field : []));

/** The first output that this call would replace. */
export const existingOutput = (tool: Pick<Tool, 'input'>, input: Fields): string | undefined =>
  outputFieldsOf(tool)
    .flatMap((field) => (input[field] as string | undefined) ?? [])
    .find((path) => wouldReplace(path));

/** Rewrites `--some-flag` as `some_flag`, since the declarations speak of flags and a tool has fields. */
const withFieldNames = (text: string): string =>
  text.replaceAll(/--([a-z][a-z-]*)/g, (_, flag: string) => flag.replaceAll('-', '_'));

/** The keywords that every client's dialect of JSON Schema has. The others are checked when the tool is called. */
const PORTABLE = ['type', 'enum', 'default', 'items', 'anyOf', 'minimum', 'maximum', 'minItems', 'maxItems'];

/** Whether a keyword tells a model nothing: a switch that is off by default, or a maximum that nobody would pass. */
const isNoise = (key: string, value: unknown): boolean =>
  (key === 'default' && value === false) || (key === 'maximum' && (value as number) > 1e9);

/** A field's schema for a model, which sees no `--no-` before a switch and no `<MS>` after a number. */
function fieldListing(field: string, schema: FlagMeta & Fields, isDescribed: boolean): Fields {
  const description = withFieldNames((schema.description as string | undefined) ?? field)
    .replaceAll(/; (may be repeated|- is (stdin|piped text))| \(default: SURF_\w+\)/g, '')
    .replace(/`?surf (providers|models)`?/, 'surf_sites')
    .replace(/^Print (the \w+'s id) and return/, 'Return $1');
  const kept = Object.entries(schema).filter(([key, value]) => PORTABLE.includes(key) && !isNoise(key, value));
  const unit = { MS: ', in milliseconds', TIME: ', as in 30s or 5m' }[schema.value as string] ?? '';
  return {
    ...Object.fromEntries(kept),
    // Some clients refuse a list of types. Each such field takes a string.
    ...(Array.isArray(schema.type) && { type: 'string' }),
    ...(isDescribed && { description: schema.default === true ? `If false: ${description}` : description + unit }),
  };
}

export function listingOf(tool: Tool): Listing {
  const { name, description, annotations, undescribed = [] } = tool;
  const properties = Object.fromEntries(
    fieldsOf(tool).flatMap(([field, schema]) =>
      schema.internal || schema.isIgnored ? [] : [[field, fieldListing(field, schema, !undescribed.includes(field))]],
    ),
  );
  return {
    name,
    description: withFieldNames(description),
    annotations,
    inputSchema: { type: 'object', properties, required: schemaOf(tool).required, additionalProperties: false },
  };
}

/** Refuses a relative path, or `files`, with no absolute `files_root` to start from. */
function assertNeedsNoFolder(tool: Tool, input: Fields): void {
  const { files_root: root } = input;
  if (typeof root === 'string' && isAbsolute(root)) return;
  assertAbsolutePaths(tool, input);
  // A browser tool's `diff` is about its page.
  const field = 'files_root' in tool.input.shape && ['files', 'diff', 'staged'].find((name) => input[name]);
  if (field)
    throw new SurfError('bad_usage', `\`${field}\` needs \`files_root\`: the engine does not share your folder.`);
}

/** Parses a tool's input, and makes its paths absolute. */
function inputFor(tool: Tool, given: Fields = {}, { isRemote, caller }: ToolCall): Fields {
  let input: Fields;
  try {
    // Some models write null for each field that they leave out.
    input = parseInput(tool, Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)));
  } catch (error) {
    const hint = `The fields are: ${Object.keys(tool.input.shape).join(', ')}.`;
    throw new SurfError('bad_usage', withFieldNames(failureOf(error).message), { hint });
  }
  if (isRemote) assertNeedsNoFolder(tool, input);
  const root = resolve((input.files_root as string | undefined) ?? '');
  const paths = fieldsOf(tool).flatMap(([field, { path, hasCommas }]) => (path ? { field, hasCommas } : []));
  return withAbsolutePaths(input.files_root ? { ...input, files_root: root } : input, paths, root, {
    hasSides: caller.client.isRemote,
  });
}

/** A tool's input, if the caller may reach what its fields name and it replaces no file. Its ids are whole. */
export async function permittedInput(tool: Tool, given: Fields | undefined, call: ToolCall): Promise<Fields> {
  const input = inputFor(tool, given, call);
  await assertNeedsMet(call.caller.client.configuration, () => needsOfFields(tool, input));
  const existing = !tool.checksOwnOutputs && existingOutput(tool, input);
  if (existing) throw alreadyExists(existing);
  return call.caller.client.withIds(input, idFieldsOf(tool), call.caller.signal);
}
