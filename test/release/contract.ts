import { readdirSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import { RECORD_VERSION, roundSchema } from '../../machines/round/record.ts';
import { RUN_VERSION } from '../../machines/workflow/plan.ts';
import { runSchema } from '../../machines/workflow/record.ts';
import * as client from '../../src/client/public.ts';
import { handlers } from '../../src/commands/index.ts';
import { compatCommands } from '../../src/compat/index.ts';
import type { Command } from '../../src/contract/define.ts';
import { describe } from '../../src/contract/describe.ts';
import { errors, exitCodes, type ErrorCode } from '../../src/base/error-codes.ts';
import { allCommands } from '../../src/contract/index.ts';
import { changeView, roundView } from '../../src/contract/rounds/views.ts';
import { runStateChange, runView } from '../../src/contract/workflows/views.ts';
import { createApp } from '../../src/daemon/http/app.ts';
import type { Engine } from '../../src/daemon/http/engine.ts';
import { statusOf } from '../../src/daemon/http/failures.ts';
import { webhookRequestOf } from '../../src/daemon/notify/webhook.ts';
import { settingTable } from '../../src/home/settings.ts';
import { jsonSchema } from '../../src/workflows/schema.ts';
import { toolsIn } from '../../src/mcp/index.ts';
import { webAiTools } from '../../src/mcp/web-ai-tools.ts';
import { siteFile } from '../../src/providers/site-file.ts';
import type { Contract, Schema, Term } from './honours.ts';

type Entry = [name: string, term: Term];

const WORDING = ['$schema', 'description', 'title', 'value'];

/** Without its wording, which is no promise. A field that has such a name is an object, and stays. */
const bare = (schema: object): Schema =>
  JSON.parse(
    JSON.stringify(schema, (key, part) => (WORDING.includes(key) && typeof part === 'string' ? undefined : part)),
  );

const takes = (type: z.ZodType): Term => ({ takes: bare(z.toJSONSchema(type, { io: 'input' })) });
const gives = (type: z.ZodType): Term => ({ gives: bare(z.toJSONSchema(type)) });
const exists = (name: string): Entry => [name, { is: true }];

const foundIn = (file: string, pattern: RegExp): string[] =>
  [...readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8').matchAll(pattern)].map(([, found]) => found!);

function commandLine(command: Omit<Command, 'output'>): Entry[] {
  const { name, aliases = [], positionals, flags } = describe(command);
  const words = flags.flatMap(({ syntax }) => syntax.replace(/ <.*/, '').split(', '));
  // As a schema, so that flags may be added.
  const spelt = { flags: { enum: words }, aliases: { enum: aliases } };
  return [
    [`command ${name}`, { takes: { properties: spelt } }],
    ...positionals.map(({ field }, index): Entry => [`command ${name} positional ${index + 1}`, { is: field }]),
  ];
}

function commandTerms(command: Command): Entry[] {
  const { name, example, input, output, update } = command;
  return [
    ...(example === null ? [] : commandLine(command)),
    [`input of ${name}`, takes(input)],
    [`output of ${name}`, gives(output)],
    ...(update ? [[`updates of ${name}`, gives(update)] satisfies Entry] : []),
  ];
}

function routes(): string[] {
  const app = createApp({ services: {}, commandNames: Object.keys(handlers) } as unknown as Engine, 'TOKEN');
  const isAsset = (path: string) => /\.(js|css|svg)$/.test(path);
  return app.routes.flatMap(({ method, path }) => (method === 'ALL' || isAsset(path) ? [] : `${method} ${path}`));
}

function webhookTerms(): Entry[] {
  const kinds = { round: [changeView, roundView], run: [runStateChange, runView] } as const;
  return [
    ...Object.entries(kinds).flatMap(([kind, [change, subject]]): Entry[] => {
      const notice = { change: { id: 'ID', revision: 1, state: 'failed' }, [kind]: null };
      const envelope: object = JSON.parse(
        webhookRequestOf(notice as unknown as Parameters<typeof webhookRequestOf>[0]).body,
      );
      return [
        ...Object.entries(envelope).map(([field, is]): Entry => [`webhook of a ${kind}: field ${field}`, { is }]),
        [`webhook of a ${kind}: change`, gives(change)],
        [`webhook of a ${kind}: ${kind}`, gives(subject)],
      ];
    }),
    ...foundIn('src/daemon/notify/webhook.ts', /'(Surf-\w+)'/g).map((name) => exists(`webhook header ${name}`)),
  ];
}

/** Those that are read where they are needed, and are not in the table of settings. */
function otherVariables(): string[] {
  const compat = readdirSync(new URL('../../src/compat', import.meta.url), { recursive: true, encoding: 'utf8' });
  const files = compat.filter((name) => name.endsWith('.ts')).map((name) => `src/compat/${name}`);
  return [...files.toSorted(), 'src/home/settings.ts', 'src/local/setup/cdp.ts'].flatMap((file) =>
    foundIn(file, /(?:env\.|environment\.|isOn\(')([A-Z_]+)/g),
  );
}

function clientExports(): string[] {
  const types = foundIn('src/client/public.ts', /^export (?:type|interface) (\w+|\{[^}]+)/gm);
  const methods = foundIn('src/client/public.ts', /^ {2}(\w+)[(<].*(?:;|\()$/gm).filter((word) => word !== 'if');
  return [
    ...Object.keys(client),
    ...foundIn('src/client/public.ts', /, type (\w+)(?=.* from '\.\.\/base)/g),
    ...types.flatMap((list) => list.match(/\w+/g) ?? []),
    ...methods.map((method) => `Surf.${method}`),
  ];
}

/** Everything that a program may rely on, as this checkout has it. */
export function currentContract(): Contract {
  return Object.fromEntries([
    ...allCommands.flatMap(commandTerms),
    ...compatCommands.flatMap((command) => [
      ...commandLine(command).map(([name, term]): Entry => [`spelt ${name}`, term]),
      [`input of spelt ${command.name}`, takes(command.input)] satisfies Entry,
    ]),
    ...Object.entries(exitCodes).map(([name, is]): Entry => [`exit ${name}`, { is }]),
    ...Object.entries(errors).map(([code, { exit }]): Entry => [`error ${code}`, { is: exitCodes[exit] }]),
    ...Object.values(settingTable).flatMap(({ variable, alias = variable }) =>
      [variable, alias].map((name): Entry => [`setting ${name}`, { is: variable }]),
    ),
    ...(Object.keys(errors) as ErrorCode[]).map((code): Entry => [`status of ${code}`, { is: statusOf(code) }]),
    ...otherVariables().map((name) => exists(`variable ${name}`)),
    ...routes().map((route) => exists(`route ${route}`)),
    ...[...toolsIn('all'), ...webAiTools()].map(({ name, input }): Entry => [`tool ${name}`, takes(input)]),
    ...webhookTerms(),
    ...foundIn('src/daemon/http/metrics.ts', /'((?:surf|process)_\w+)'/g).map((name) => exists(`metric ${name}`)),
    ...clientExports().map((name) => exists(`export ${name}`)),
    ['workflow file', { takes: bare(jsonSchema()) }],
    ['site file', takes(siteFile)],
  ] satisfies Entry[]);
}

/** The stored records, by their versions. An engine would take another shape under a known version for a corrupt one. */
export const currentRecords = (): Record<string, Schema> => ({
  [`round ${RECORD_VERSION}`]: bare(z.toJSONSchema(roundSchema)),
  [`run ${RUN_VERSION}`]: bare(z.toJSONSchema(runSchema)),
});
