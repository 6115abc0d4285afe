import type { Modes, Saves, Tool } from '../../../machines/round/modes.ts';
import { compileSchema, unwrapSchema } from '../../base/answers/schema.ts';
import { misuse } from '../../base/errors.ts';
import { MAX_CONTINUATIONS, MAX_FOLLOW_UPS } from '../../contract/rounds/modes.ts';
import { normalizePrompt } from '../../contract/rounds/prompt.ts';
import { flagOf } from '../../base/shell-quote.ts';
import type { Provider } from '../../providers/provider.ts';
import { isGiven, type AskFlags } from '../sites/abilities.ts';
import { schemaInstruction } from './schema-prompts.ts';

type Field = keyof AskFlags;

const ZIP = '*.zip';
const inConversation: Field[] = ['id', 'tab_id', 'tab_url', 'project', 'project_from'];
/** The flags that want files or links of an answer. A repair would have only the value. */
const beyondValue: Field[] = ['code', 'output_image', 'output_zip', 'require_attachment', 'require_source_audit'];

/** A flag, and those that it cannot go with. */
const conflicts: [Field, Field[]][] = [
  [
    'research',
    [
      'web_search',
      'work',
      'temporary',
      'follow_up',
      'auto_continue',
      'code',
      'output_image',
      'output_zip',
      'require_attachment',
    ],
  ],
  ['temporary', [...inConversation, 'url', 'create_tab', 'archive', 'follow_up', 'auto_continue']],
  ['work', ['id', 'github', 'model', 'effort', 'reasoning']],
  ['follow_up', ['auto_continue', 'code']],
  ['multi_zip', ['output_zip']],
  ['schema', beyondValue],
];

const requirements: [Field, Field][] = [
  ['multi_zip', 'code'],
  ['power', 'work'],
  ['aspect_ratio', 'output_image'],
  ['source_audit_ratio', 'require_source_audit'],
  ['source_audit_scope', 'require_source_audit'],
  ['source_audit_date', 'require_source_audit'],
];

const flagNameOf = (field: Field): string => (field === 'id' ? 'surf follow' : flagOf(field));

function assertModesAgree(asked: AskFlags): void {
  const has = (field: Field): boolean => isGiven(asked[field]);
  for (const [field, others] of conflicts) {
    const other = has(field) && others.find(has);
    if (other) throw misuse('ask', `${flagNameOf(field)} cannot go with ${flagNameOf(other)}.`);
  }
  for (const [field, needed] of requirements)
    if (has(field) && !has(needed)) throw misuse('ask', `${flagNameOf(field)} goes with ${flagNameOf(needed)}.`);
  if (asked.schema && asked.extract === 'code') throw misuse('ask', '--schema cannot go with --extract code.');
  if ((asked.follow_up?.length ?? 0) > MAX_FOLLOW_UPS)
    throw misuse('ask', `At most ${MAX_FOLLOW_UPS} follow-ups can be asked at once.`);
  for (const prompt of asked.follow_up ?? []) normalizePrompt(prompt);
}

/** The fields that are set, or undefined if there are none. */
function withoutBlanks<Value extends object>(value: { [Name in keyof Value]: Value[Name] | false }): Value | undefined {
  const set = Object.entries(value).filter(([, field]) => field && !(Array.isArray(field) && field.length === 0));
  return set.length > 0 ? (Object.fromEntries(set) as Value) : undefined;
}

export function savesOf({ output_image, output_zip, download_dir }: AskFlags): Saves | undefined {
  return withoutBlanks<Saves>({ image: output_image, file: output_zip, folder: download_dir });
}

/** The schema as it is stored and sent. One that cannot be used is refused. */
function schemaTextOf({ schema }: AskFlags): string | undefined {
  if (schema === undefined) return undefined;
  if (typeof schema === 'string') throw misuse('ask', 'The engine reads no schema file: give "schema" as an object.');
  const text = JSON.stringify(unwrapSchema(schema));
  compileSchema(text);
  return text;
}

/** Checks the flags that change how a round is asked, and returns them as stored. Undefined for a plain round. */
export function modesOf(asked: AskFlags, provider: Provider): Modes | undefined {
  assertModesAgree(asked);
  const tools: (Tool | false | undefined)[] = [
    asked.web_search && 'search',
    asked.research && 'research',
    asked.github && 'github',
    !!asked.output_image && provider.tools.image && 'image',
  ];
  const { source_audit_ratio: ratio = 1, source_audit_scope: scope, source_audit_date: date } = asked;
  return withoutBlanks<Modes>({
    tools: tools.filter((tool) => !!tool),
    work: asked.work,
    power: asked.power,
    temporary: asked.temporary,
    archive: asked.archive,
    continuations: asked.auto_continue && MAX_CONTINUATIONS,
    schema: schemaTextOf(asked),
    extract: !asked.schema && asked.extract,
    mayRepair: !!asked.schema && !asked.temporary && provider.abilities.includes('follow'),
    followsDirectly: asked.follows_directly,
    firstId: asked.first_id,
    audit: asked.require_source_audit && { ratio, scope, date },
    needsImage: !!asked.output_image,
    needsFiles: [...(asked.require_attachment ?? []), ...(asked.code || asked.output_zip ? [ZIP] : [])],
    needsPlan: asked.code,
    saves: savesOf(asked),
  });
}

const codeContract = (isSeveral: boolean): string =>
  [
    'Build this in your sandbox, and hand it over as follows.',
    '- First write PLAN.md, a checklist of at most 8 items with any further detail beneath them. Tick each item ([x]) when it is done.',
    '- Implement it, run what can be run, and mend what fails. Leave out dependencies, caches and build output.',
    isSeveral
      ? '- Make one zip for each deliverable in /mnt/data, named for it, each with its own PLAN.md at its root.'
      : '- Make one zip, /mnt/data/result.zip, with PLAN.md at its root.',
    '- Give these two lines for each zip, with its real name:',
    'DOWNLOAD: [result.zip](sandbox:/mnt/data/result.zip)',
    'MACHINE: /mnt/data/result.zip',
  ].join('\n');

const SOURCE_CONTRACT =
  'Put a link to its source in every sentence that states a fact. If you found nothing on a point, say where you looked and when.';

function videoLine(address: string): string {
  const url = URL.parse(address);
  if (
    !url?.protocol.startsWith('http') ||
    !/(^|\.)(youtube\.com|youtu\.be)$/.test(url.hostname) ||
    url.pathname === '/'
  )
    throw misuse('ask', `--youtube: ${address} is not the address of a YouTube video.`);
  return `YouTube video: ${url.href}`;
}

/** Adds to a prompt what its modes need, such as the rules that code mode and a source audit hold the answer to. */
export function withInstructions(prompt: string, asked: AskFlags): string {
  const { code, multi_zip, require_source_audit, youtube, aspect_ratio } = asked;
  const forSchema = asked.schema && schemaInstruction(schemaTextOf(asked)!);
  return [
    prompt,
    youtube && videoLine(youtube),
    aspect_ratio && `Give the image an aspect ratio of ${aspect_ratio}.`,
    code && codeContract(!!multi_zip),
    require_source_audit && SOURCE_CONTRACT,
    // A prompt that is asked again has it already.
    forSchema && !prompt.includes(forSchema) && forSchema,
  ]
    .filter(Boolean)
    .join('\n\n');
}
