import { resolve } from 'node:path';
import type { Tool as Listing } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import type { Invocation } from '../cli/invocation.ts';
import { parseInput, type FlagMeta } from '../contract/define.ts';
import { failureOf, SurfError } from '../contract/errors.ts';
import type { RoundView } from '../contract/views.ts';

export type Fields = Record<string, unknown>;

export interface ToolCall {
  invocation: Invocation;
  /** What a wait may still take, or `wanted` if that is less. */
  timeLeft: (wanted?: string | number) => string;
  onUpdate: (round: RoundView) => void;
}

export interface Outcome {
  value: Fields;
  isError?: boolean;
  /** The field of `value` that is also given as text of its own, unescaped. */
  answerIn?: string;
  /** Given in place of `value`'s JSON. */
  text?: string;
  images?: { data: string; mimeType: string }[];
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  annotations: Listing['annotations'];
  run(input: z.output<Input>, call: ToolCall): Promise<Outcome>;
}

export const defineTool = <Input extends z.ZodObject>(tool: Tool<Input>): Tool => tool as Tool;

const schemaOf = ({ input }: Tool) => z.toJSONSchema(input, { io: 'input', target: 'draft-7' });
const fieldsOf = (tool: Tool) => Object.entries(schemaOf(tool).properties as Record<string, FlagMeta & Fields>);

/** The declarations speak of flags; here they are fields. */
const withFieldNames = (text: string): string =>
  text.replaceAll(/--([a-z][a-z-]*)/g, (_, flag: string) => flag.replaceAll('-', '_'));

export function listingOf(tool: Tool): Listing {
  const { name, annotations } = tool;
  const properties = fieldsOf(tool).map(
    ([field, { value: _value, short: _short, fromStdin: _stdin, mayBeEmpty: _empty, ...schema }]) => [
      field,
      {
        ...schema,
        description: withFieldNames((schema.description as string | undefined) ?? field).replace(
          '; may be repeated',
          '',
        ),
      },
    ],
  );
  const inputSchema = { ...schemaOf(tool), type: 'object', properties: Object.fromEntries(properties) } as const;
  return {
    name,
    description: withFieldNames(tool.description),
    annotations,
    inputSchema: inputSchema as Listing['inputSchema'],
  };
}

/** Checked, and with whole paths. */
export function inputFor(tool: Tool, given: Fields = {}): Fields {
  let input: Fields;
  try {
    // Some models write null for each field that they leave out.
    input = parseInput(tool, Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)));
  } catch (error) {
    const hint = `The fields are: ${Object.keys(tool.input.shape).join(', ')}.`;
    throw new SurfError('bad_usage', withFieldNames(failureOf(error).message), { hint });
  }
  const root = resolve((input.files_root as string | undefined) ?? '');
  for (const [field, { value }] of fieldsOf(tool)) {
    const path = input[field] as string | string[] | undefined;
    if (!path || (value !== 'FILE' && value !== 'DIR')) continue;
    if (field === 'files_root') input[field] = root;
    else input[field] = Array.isArray(path) ? path.map((one) => resolve(root, one)) : resolve(root, path);
  }
  return input;
}
