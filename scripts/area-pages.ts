import { manifest as compatCommands } from '../src/compat/manifest.ts';
import { helpTopicNames, helpTopics, browserTopics, type Topic } from '../src/contract/help-topics.ts';
import type { ManifestEntry, Parameter } from '../src/contract/describe.ts';
import { manifest } from '../src/contract/manifest.ts';
import { anchorOf, blocks, code, fenced, GENERATED, table } from './markdown.ts';

/** Fewer flags than this are quicker to read again than to look up. */
const MIN_BORROWED = 3;
const MIN_COMMON_USERS = 40;
const COMMON = 'Flags for any page';

const entries: ManifestEntry[] = [...manifest, ...compatCommands].map((entry) => ({
  ...entry,
  flags: entry.flags.filter(({ isIgnored }) => !isIgnored),
}));
const inArea = (area: Topic): ManifestEntry[] => entries.filter(({ topic }) => topic === area);
const link = (name: string, page = ''): string => `[${name}](${page}#${anchorOf(name)})`;
const flagNames = (flags: Parameter[]): string =>
  flags.map(({ syntax }) => code(/--[\w-]+/.exec(syntax)![0])).join(' ');
const isAmong = (flags: Parameter[], { syntax, description }: Parameter): boolean =>
  flags.some((flag) => flag.syntax === syntax && flag.description === description);

const onPages = browserTopics.flatMap(inArea);
const commonFlags = onPages
  .flatMap(({ flags }) => flags)
  .reduce<Parameter[]>((distinct, flag) => (isAmong(distinct, flag) ? distinct : [...distinct, flag]), [])
  .filter((flag) => onPages.filter(({ flags }) => isAmong(flags, flag)).length >= MIN_COMMON_USERS);

const argumentTable = (parameters: Parameter[]): string =>
  table(
    ['Argument', 'Meaning'],
    parameters.map(({ syntax, description }) => [code(syntax), description]),
  );

/** By whichever list is shorter: the flags that are taken, or those that are not. */
function borrowing(taken: Parameter[], offered: Parameter[], all: string, place: string): string {
  const left = offered.filter((flag) => !isAmong(taken, flag));
  if (left.length >= taken.length) return `Also takes ${flagNames(taken)}, as in ${place}.`;
  return `Also takes ${all} ${place}${left.length > 0 ? `, other than ${flagNames(left)}` : ''}.`;
}

/** A flag is explained where it first occurs, and later commands point there. */
function splitFlags(entry: ManifestEntry): { own: Parameter[]; pointers: string[] } {
  const sharedWith = (flags: Parameter[], among: Parameter[]) => among.filter((flag) => isAmong(flags, flag));
  let own = entry.flags;
  const pointers: string[] = [];
  const borrow = (offered: Parameter[], all: string, place: string): void => {
    const taken = sharedWith(offered, own);
    if (taken.length < MIN_BORROWED) return;
    own = own.filter((flag) => !taken.includes(flag));
    pointers.push(borrowing(taken, offered, all, place));
  };
  borrow(commonFlags, 'the', `[${COMMON.toLowerCase()}](../commands.md#${anchorOf(COMMON.toLowerCase())})`);
  const [closest] = entries
    .slice(0, entries.indexOf(entry))
    .toSorted((one, other) => sharedWith(other.flags, own).length - sharedWith(one.flags, own).length);
  if (closest) {
    const offered = closest.flags.filter((flag) => !isAmong(commonFlags, flag));
    borrow(offered, 'the flags of', link(closest.name, `${closest.topic}.md`));
  }
  return { own, pointers };
}

function commandSection(entry: ManifestEntry): string {
  const { name, aliases, summary, example, positionals, flags } = entry;
  const usage = ['surf', name, ...positionals.map(({ syntax }) => syntax), ...(flags.length > 0 ? ['[flags]'] : [])];
  const { own, pointers } = splitFlags(entry);
  const rows = [...positionals, ...own];
  return blocks(
    `## ${name}`,
    `${code(usage.join(' '))}: ${summary}${aliases ? ` Also spelt ${aliases.map(code).join(', ')}.` : ''}`,
    rows.length > 0 ? argumentTable(rows) : '',
    pointers.join(' '),
    fenced('sh', [example]),
  );
}

function areaPage(area: Topic): string {
  const { title, summary } = helpTopics[area];
  const names = inArea(area).map(({ name }) => link(name));
  return blocks(
    `# ${title}`,
    GENERATED,
    `${summary} The [reference](../commands.md) has the other commands, the settings and the errors.`,
    names.join(' · '),
    ...inArea(area).map(commandSection),
  );
}

const filled = helpTopicNames.filter((area) => inArea(area).length > 0);

export const areaIndex = (): string =>
  table(
    ['Area', 'Commands'],
    filled.map((area) => [
      `[${helpTopics[area].title}](commands/${area}.md)`,
      inArea(area)
        .map(({ name }) => code(name))
        .join(' '),
    ]),
  );

export const commonFlagSection = (): string =>
  commonFlags.length > 0 ? blocks(`## ${COMMON}`, argumentTable(commonFlags)) : '';

/** By path from `docs`. */
export const areaPages = () => filled.map((area) => [`commands/${area}.md`, areaPage(area)] as const);
