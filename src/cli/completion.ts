import { exchangeWithDaemon } from '../client/exchange.ts';
import type { Parameter } from '../contract/describe.ts';
import type { OutputOf } from '../contract/index.ts';
import { build } from '../contract/protocol.ts';
import { pathsOf } from '../home/paths.ts';
import { loadConfiguration } from '../home/settings.ts';
import { allEntries, entryNamed, type CatalogueEntry } from './catalogue.ts';
import { topicNames } from './help-guides.ts';
import { normalizeArguments } from './normalize-arguments.ts';

type Candidate = readonly [word: string, description?: string];
/** Candidates, or a request that the shell complete a path, since it knows its own quoting. */
type Candidates = Candidate[] | ':files' | ':folders';

const ENGINE_WAIT_MS = 1000;
const RECENT = 20;

const plain = (words: readonly string[]): Candidate[] => words.map((word) => [word]);
const longOf = ({ syntax }: Parameter): string => /--[\w-]+/.exec(syntax)![0];
const takesValue = ({ syntax }: Parameter): boolean => syntax.endsWith('>');
const homePaths = async () => pathsOf(await loadConfiguration());

/** The latest rounds or runs. It uses the socket directly, since a `Client` would start the engine. */
async function recent<Name extends 'rounds' | 'runs'>(command: Name): Promise<OutputOf<Name> | undefined> {
  const request = { command, input: { limit: RECENT }, caller: { build, via: 'cli' as const, settings: {} } };
  if ((await loadConfiguration()).settings.remote) return undefined;
  const ending = await exchangeWithDaemon(await homePaths(), request, () => {}, AbortSignal.timeout(ENGINE_WAIT_MS));
  return typeof ending === 'object' && 'result' in ending ? (ending.result as OutputOf<Name>) : undefined;
}

async function valuesOf(
  { name, isOurs, topic }: CatalogueEntry,
  { field, syntax, choices, isPath }: Parameter,
): Promise<Candidates> {
  if (choices) return plain(choices);
  if (isPath || field === 'files') return syntax.endsWith('<DIR>') ? ':folders' : ':files';
  if (!isOurs) return [];
  if (field === 'provider' || field === 'judge') {
    const { loadSiteNames } = await import('../local/site-names.ts');
    return plain(loadSiteNames(await homePaths()));
  }
  if (field === 'workflow') {
    const { runLibraryCommand } = await import('../workflows/index.ts');
    const listed = runLibraryCommand('workflow.list', {}, process.cwd(), await homePaths());
    return plain((listed as OutputOf<'workflow.list'>).workflows.map((workflow) => workflow.name));
  }
  if (field !== 'id') return [];
  if (name === 'resume') return (await recent('runs'))?.runs.map(({ id, state }) => [id, state] as const) ?? [];
  const listed = topic === 'rounds' ? await recent('rounds') : undefined;
  return listed && 'rounds' in listed ? listed.rounds.map(({ id, state }) => [id, state] as const) : [];
}

/** The next word of each command that starts with these. `tab.list` may be typed as `tab list` too. */
function nextWords(before: string[]): Candidate[] {
  return allEntries().flatMap(({ name, summary }) => {
    const words = name.split(before.length > 0 ? /[ .]/ : ' ');
    const word = before.every((one, index) => one === words[index]) && words[before.length];
    return word ? [[word, words.length === before.length + 1 ? summary : ''] as const] : [];
  });
}

async function candidatesAfter(typed: string[], isFlag: boolean): Promise<Candidates> {
  if (typed[0] === '--help-topic') return plain(topicNames);
  if (typed.length === 0 && isFlag) return plain(['--help', '--help-full', '--help-topic', '--find', '--version']);
  const words = normalizeArguments(typed);
  const entry = entryNamed(words);
  if (!entry) return nextWords(words);

  const values: string[] = [];
  let open: Parameter | undefined;
  for (const word of words.slice(entry.name.split(' ').length)) {
    if (!open && !word.startsWith('-')) values.push(word);
    open = open ? undefined : entry.flags.find((flag) => takesValue(flag) && flag.syntax.split(/,? /).includes(word));
  }
  if (open) return valuesOf(entry, open);
  if (isFlag)
    return [
      ...entry.flags.filter(({ isIgnored }) => !isIgnored).map((flag): Candidate => [longOf(flag), flag.description]),
      ['--json'],
      ['--help'],
    ];
  const last = entry.positionals.at(-1);
  const positional = entry.positionals[values.length] ?? (last?.isRepeated ? last : undefined);
  const candidates = positional ? await valuesOf(entry, positional) : [];
  return typeof candidates === 'string'
    ? candidates
    : [...candidates, ...(values.length === 0 ? nextWords(entry.name.split(' ')) : [])];
}

/** The completions of the last word, one a line, with any description after a tab. */
export async function complete(words: string[]): Promise<string[]> {
  // Bash makes a word of the `=` in `--flag=value`; the others leave the three as one.
  const last = words.at(-1) === '=' ? '' : (words.at(-1) ?? '');
  const [, flag, begun = last] = /^(--[\w-]+)=(.*)$/.exec(last) ?? [];
  const before = [...words.slice(0, -1).filter((word) => word !== '='), ...(flag ? [flag] : [])];
  // Errors are dropped, since they would be printed in the middle of the line that is being typed.
  const candidates = await candidatesAfter(before, begun.startsWith('-')).catch((): Candidates => []);
  if (typeof candidates === 'string') return [candidates];
  return [...new Map(candidates.map(([word, description]) => [word, description]))]
    .filter(([word]) => word.startsWith(begun) && /^[\w.@-]+$/.test(word))
    .map(([word, description]) => `${flag ? `${flag}=` : ''}${word}${description ? `\t${description}` : ''}`);
}
