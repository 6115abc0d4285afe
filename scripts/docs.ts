import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { roundMachine } from '../machines/round/machine.ts';
import { DURATION_FORMS } from '../src/contract/duration.ts';
import { errors, exitCodes } from '../src/base/error-codes.ts';
import {
  MAX_BATCH_BYTES,
  MAX_BATCH_CONTEXT_BYTES,
  MAX_BATCH_LINES,
  MAX_WORKBOOK_BYTES,
  MAX_DURATION_SECONDS,
  MAX_MESSAGE_CHARS,
  MAX_PROMPT_BYTES,
} from '../src/base/limits.ts';
import { roundView } from '../src/contract/rounds/views.ts';
import { MAX_SOCKET_BYTES } from '../src/home/paths.ts';
import { settingTable } from '../src/home/settings.ts';
import { areaIndex, areaPages, commonFlagSection } from './area-pages.ts';
import { jsonSchema } from '../src/workflows/schema.ts';
import { blocks, code, fenced, GENERATED, table } from './markdown.ts';

const docs = resolve(import.meta.dirname, '../docs');

// The command reference

type Schema = z.core.JSONSchema.JSONSchema;

function typeText({ anyOf, enum: choices, properties, format, type }: Schema): string {
  if (anyOf) return anyOf.map(typeText).join(' or ');
  if (choices) return choices.map((choice) => code(String(choice))).join(', ');
  if (properties) return code(`{${Object.keys(properties).join(', ')}}`);
  return format === 'date-time' ? 'ISO time' : [type].flat().join(' or ');
}

function roundFields(): string[][] {
  const { properties, required } = z.toJSONSchema(roundView);
  return Object.entries(properties as Record<string, Schema>).map(([name, field]) => [
    code(name),
    `${typeText(field)}${required?.includes(name) ? '' : ', or absent'}`,
    field.description ?? '',
  ]);
}

const scopes = { fixed: 'refused', engine: 'warned', round: 'used', caller: 'used', client: '' };

const settingRows = Object.values(settingTable).map(({ variable, alias, meaning, fallback, unset, scope }) => [
  alias ? `${code(variable)} or ${code(alias)}` : code(variable),
  meaning,
  unset ?? code(String(fallback)),
  variable === 'SURF_SOCKET' ? '' : scopes[scope],
]);

const exitMeanings: Record<keyof typeof exitCodes, string> = {
  ok: 'Success',
  failure: 'Failure',
  usage: 'Bad usage; nothing was queued',
  unfinished: 'The round is not finished, and goes on',
  needsPerson: 'A person is needed; on a terminal the command keeps waiting instead',
  wrongUrl: '`--expect-url` did not match; nothing was done',
  interrupted: 'Interrupted; the round goes on',
};

const megabytes = (bytes: number): string => `${bytes / 1024 / 1024} MB`;

function commandReference(): string {
  return blocks(
    '# Command reference',
    GENERATED,
    'An answer goes to stdout, alone; the id, progress and warnings go to stderr. Every command takes `--help` and ' +
      '`--json`, which prints one JSON value or, for `watch`, `logs`, `demo` and `sim`, JSON Lines. ' +
      'It also takes `--policy`, `--unsafe-allow` and `--trace-dir`: see [Policies](policy.md). ' +
      `\`TIME\` is ${DURATION_FORMS}; a bare number is seconds.`,
    "[Commands](#commands) · [A round's JSON](#a-rounds-json) · [Settings](#settings) · " +
      '[Exit codes](#exit-codes) · [Errors](#errors) · [Limits](#limits)',
    '## Commands',
    areaIndex(),
    "Other tools' spellings map onto our commands; [compatibility.md](compatibility.md) says where they differ from " +
      'their manuals. `surf --find TERM` searches all of these, and `surf --help-topic AREA` lists one area.',
    commonFlagSection(),

    "## A round's JSON",
    table(['Field', 'Type', 'Meaning'], roundFields()),

    '## Settings',
    "The environment comes first, then `$SURF_HOME/config.json`, whose keys are the variables' names, then the " +
      'default. `surf config` shows each value and its source. The file may have comments, and a relative path in it starts from the home.',
    "The last column says what becomes of a caller's value that differs from the running engine's: it is refused " +
      "with `settings_conflict`, warned about until the engine's next start, or used for that caller's round.",
    table(
      ['Variable', 'Meaning', 'Default', 'If it differs'],
      [['`SURF_HOME`', 'The folder for all state; only from the environment', '`~/.surf`', ''], ...settingRows],
    ),

    '## Exit codes',
    table(
      ['Exit', 'Meaning'],
      Object.entries(exitCodes).map(([name, exit]) => [String(exit), exitMeanings[name as keyof typeof exitCodes]]),
    ),

    '## Errors',
    'A failure is `[code] message` and a hint on stderr or, with `--json`, ' +
      '`{"error":{"code","message","hint","details"}}` beside the round\'s fields. Whatever its code, a wait exits ' +
      'with 1 if its round has ended without an answer, and with 4 if the round is parked for a person.',
    table(
      ['Code', 'Exit', 'Hint'],
      Object.entries(errors).map(([name, { exit, hint }]) => [code(name), String(exitCodes[exit]), hint]),
    ),

    '## Limits',
    table(
      ['What', 'Limit'],
      [
        [
          'A batch',
          `${MAX_BATCH_LINES} rounds, in a file of ${megabytes(MAX_BATCH_BYTES)}; a workbook may unpack to ${megabytes(MAX_WORKBOOK_BYTES)}, and the rows' copies of the context may take ${megabytes(MAX_BATCH_CONTEXT_BYTES)}`,
        ],
        ['A search with `--text`', 'One page looks through 5000 rounds; `next` goes on from there'],
        ['A prompt', `${megabytes(MAX_PROMPT_BYTES)} as UTF-8; the site has lower limits of its own`],
        ['A prompt file, or stdin', 'UTF-8, or UTF-16 with a BOM; any line endings; no NUL'],
        ['An answer', `${MAX_MESSAGE_CHARS.toLocaleString('en')} characters for the round's whole JSON`],
        ['`--timeout` and `--deadline`', `${MAX_DURATION_SECONDS / 86_400} days`],
        ["A socket's path", `${MAX_SOCKET_BYTES} bytes; a longer one moves to a private folder in \`/tmp\``],
      ],
    ),
  );
}

// The state diagram

interface Edge {
  from: string;
  event: string;
  to: string;
}

/** Nearly every state takes these, so their arrows would hide the rest. */
const everywhere = ['cancel', 'restored'];
const HOLDING_TAB = 'holdingTab';

const unique = (words: string[]): string[] => [...new Set(words)];

function machineEdges(): Edge[] {
  return Object.entries(roundMachine.states).flatMap(([from, { transitions, always = [] }]) =>
    [...[...transitions.values()].flat(), ...always].flatMap(({ eventType, target = [] }) =>
      target.map(({ key }) => ({ from, event: eventType || 'at once', to: key })),
    ),
  );
}

function stateDiagram(): string {
  const all = machineEdges();
  const holders = unique(all.filter(({ event }) => event === 'blocked').map(({ from }) => from));
  const isShared = ({ from, event, to }: Edge): boolean =>
    holders.includes(from) &&
    holders.every((holder) => all.some((edge) => edge.from === holder && edge.event === event && edge.to === to));

  const arrows = new Map<string, string[]>();
  for (const edge of all) {
    if (everywhere.includes(edge.event) || edge.from === edge.to) continue;
    const arrow = `${isShared(edge) ? HOLDING_TAB : edge.from} --> ${edge.to}`;
    arrows.set(arrow, unique([...(arrows.get(arrow) ?? []), edge.event]));
  }
  const lines = [
    `state "any step that holds the tab" as ${HOLDING_TAB}`,
    `[*] --> ${roundMachine.root.initial.target[0]?.key}`,
    ...[...arrows].map(([arrow, events]) => `${arrow}: ${events.join(', ')}`),
    ...Object.values(roundMachine.states).flatMap(({ type, key }) => (type === 'final' ? [`${key} --> [*]`] : [])),
  ];
  const leftOut = everywhere.map((name) => {
    const targets = unique(all.filter(({ event }) => event === name).map(({ to }) => code(to)));
    return `${code(name)} (to ${targets.join(' or ')})`;
  });
  return blocks(
    fenced('mermaid', ['stateDiagram-v2', ...lines.map((line) => `  ${line}`)]),
    `The steps that hold the tab are ${holders.map(code).join(', ')}. Not drawn: arrows from a step to itself, and ` +
      `the events that nearly every unfinished step takes, ${leftOut.join(' and ')}.`,
  );
}

export function withDiagram(page: string): string {
  const marked = /(<!-- machine:start -->).*(<!-- machine:end -->)/s;
  if (!marked.test(page)) throw new Error('The page has no <!-- machine:start --> and <!-- machine:end --> lines.');
  return page.replace(marked, (_, start: string, end: string) => blocks(start, stateDiagram(), end));
}

/** What each generated page should hold, by path. */
export function generatedPages(): Map<string, string> {
  const reference = [['commands.md', commandReference()] as const, ...areaPages()];
  const pages = new Map(reference.map(([file, text]) => [join(docs, file), `${text}\n`]));
  pages.set(join(docs, '../workflows/workflow.schema.json'), `${JSON.stringify(jsonSchema(), null, 2)}\n`);
  const architecture = join(docs, 'architecture.md');
  if (existsSync(architecture)) pages.set(architecture, withDiagram(readFileSync(architecture, 'utf8')));
  return pages;
}

if (process.argv[1] === import.meta.filename) for (const [file, text] of generatedPages()) writeFileSync(file, text);
