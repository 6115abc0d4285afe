import { flagOf } from '../base/shell-quote.ts';
import type { Command } from './define.ts';
import { allFieldsOf, type FieldSchema } from './describe.ts';
import type { Reach } from './traits.ts';

/** One thing that a request reaches. Scopes and policies both judge a request by its needs, and by nothing else. */
export interface Need {
  reach: Reach;
  /** The command or flag that needs it, as a message names it. */
  by: string;
  isChange: boolean;
  /** The file or folder, if the request names one. */
  path?: string;
  /** The web address, if the request names one. */
  url?: string;
  /** A client filled the field in, and the user did not. */
  isImplied?: boolean;
}

type Input = Record<string, unknown>;
export type Declared = Pick<Command, 'name' | 'input' | 'effect' | 'reaches' | 'positionals'> & {
  onlyReads?(input: never): boolean;
};

const reachOfScheme: Record<string, Reach> = { 'file:': 'filePages', 'javascript:': 'scripts', 'data:': 'scripts' };

/** What it takes to open an address, or to use a tab that is there. */
export function needsOfAddress(address: string, by: string): Need[] {
  const url = URL.parse(address.trim().replace(/^(view-source|blob|filesystem):/i, ''));
  if (!url) return [];
  if (/^(http|ws)s?:$/.test(url.protocol)) return [{ reach: 'web', by, isChange: false, url: url.href }];
  const reach = reachOfScheme[url.protocol];
  return reach ? [{ reach, by: `A ${url.protocol} address`, isChange: false }] : [];
}

function needsOfField(by: string, schema: FieldSchema, given: unknown): Need[] {
  const { path, hasCommas, value, internal: isImplied, notInStep } = schema;
  const values = [given].flat().filter(Boolean);
  if (values.length === 0) return [];
  const texts = values.filter((one) => typeof one === 'string');
  const reach = notInStep === 'runsShell' ? 'host' : schema.reaches;
  const paths = path ? texts.flatMap((one) => (hasCommas ? one.split(',') : one)) : [];
  return [
    ...(reach ? [{ reach, by, isChange: true }] : []),
    ...paths.map((one): Need => ({ reach: 'files', by, isChange: path === 'out', path: one, isImplied })),
    ...(value?.startsWith('URL') ? texts.flatMap((one) => needsOfAddress(one, by)) : []),
  ];
}

/** What the given fields of a command or an MCP tool reach. */
export function needsOfFields(command: Pick<Declared, 'input' | 'positionals'>, input: Input): Need[] {
  // A workflow that its caller has compiled is not read again, and each of its steps is judged as it is taken.
  const isCompiled = 'prepared' in command.input.shape && input.prepared !== undefined;
  return Object.entries(allFieldsOf(command)).flatMap(([field, schema]) => {
    const by = command.positionals?.includes(field) ? field.toUpperCase() : flagOf(field);
    return isCompiled && schema.path ? [] : needsOfField(by, schema, input[field]);
  });
}

/** All that a request reaches. A command that does not say what it reaches is taken to reach the whole host. */
export function needsOf(command: Declared, input: Input): Need[] {
  const { name, reaches = 'host', effect } = command;
  const isChange = effect !== 'reads' && !command.onlyReads?.(input as never);
  const reach = typeof reaches === 'function' ? reaches(input) : reaches;
  return [{ reach, by: name, isChange }, ...needsOfFields(command, input)];
}
