import { misuse, SurfError } from '../base/errors.ts';
import { helpTopicNames, helpTopics, familyOf, type Topic } from '../contract/help-topics.ts';
import { allEntries, type CatalogueEntry } from './catalogue.ts';
import { topicNames, topics } from './help-guides.ts';

const WIDTH = 80;
const MAX_FOUND = 30;

function wrap(text: string, indent: number): string {
  const line = new RegExp(String.raw`\S(.{0,${WIDTH - indent - 1}}(?= |$)|\S*)`, 'g');
  return text.match(line)!.join(`\n${' '.repeat(indent)}`);
}

function columns(rows: (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, text]) => `  ${name.padEnd(width)}  ${wrap(text, width + 4)}`).join('\n');
}

const listing = (entries: CatalogueEntry[]): string =>
  columns(
    entries.map(({ name, summary, aliases }) => [name, aliases ? `${summary} Also: ${aliases.join(', ')}` : summary]),
  );

const OVERVIEW = `Usage: surf COMMAND [flags]    Durable prompts to AI chat sites, in your Chrome

Rounds
  ask PROMPT        Send a prompt and print the answer; --detach prints its id
  result ID         Print a round's answer; --wait waits for it
  follow ID PROMPT  Ask further in the same conversation
  rounds, status    List the rounds; show one, or the engine
  dashboard         Watch them all

The browser
  go URL, read      Open a page; list its elements, with refs such as e5
  click, type       Act on an element, and report what changed

Getting started
  demo, setup       Try it on a simulator; connect your own Chrome
  doctor            Find what is wrong
  completion SHELL  Complete commands with Tab, in bash, zsh or fish

More
${columns([
  ['COMMAND --help', 'Its flags and an example'],
  ['--find TERM', 'Search the commands; --help-full lists them all'],
  ['--help-topic T', topicNames.join(', ')],
])}`;

function areaHelp(area: Topic, entries: CatalogueEntry[]): string {
  const { title, summary } = helpTopics[area];
  const inArea = entries.filter(({ topic }) => topic === area);
  return inArea.length > 0 ? `${title}: ${summary}\n${listing(inArea)}` : `${title}: ${summary}`;
}

function topicHelp(topic = ''): string {
  if (Object.hasOwn(helpTopics, topic)) return areaHelp(topic as Topic, allEntries());
  if (!Object.hasOwn(topics, topic))
    throw new SurfError('bad_usage', `--help-topic takes one of: ${topicNames.join(', ')}.`, {
      hint: 'See: surf --help',
    });
  const { guide, commands } = topics[topic]!;
  return `${guide}\n\nCommands\n${listing(allEntries().filter(({ name }) => commands.test(name)))}`;
}

/** Lists the commands that have every term: first those that match by name, then by summary, then by a flag. */
function searchHelp(terms: string[]): string {
  if (terms.length === 0)
    throw new SurfError('bad_usage', '--find needs a term.', { hint: 'For example: surf --find cookie' });
  const rankOf = ({ name, aliases = [], summary, positionals, flags }: CatalogueEntry): number => {
    const parts = [
      [name, ...aliases],
      [summary],
      [...positionals, ...flags.filter(({ isIgnored }) => !isIgnored)].map(({ syntax }) => syntax),
    ];
    const upTo = (rank: number): string =>
      parts
        .slice(0, rank + 1)
        .join()
        .toLowerCase();
    return parts.findIndex((_, rank) => terms.every((term) => upTo(rank).includes(term)));
  };
  const matches = allEntries()
    .filter((entry) => rankOf(entry) >= 0)
    .toSorted((one, other) => rankOf(one) - rankOf(other));
  if (matches.length === 0) return `No command matches "${terms.join(' ')}". See: surf --help-full`;
  const more = matches.length - MAX_FOUND;
  return (
    listing(matches.slice(0, MAX_FOUND)) + (more > 0 ? `\n${more} more; add a term, or see: surf --help-full` : '')
  );
}

/** The help that these arguments ask for, unless it is one command's. */
export function helpFor([first = '--help', ...rest]: string[]): string | undefined {
  const [flag = '', ...attached] = first.split('=');
  const words = [...attached, ...rest].filter((word) => word !== '--json');
  switch (flag) {
    case '-h':
    case '--help':
      return OVERVIEW;
    case '--help-full':
      return helpTopicNames.map((area) => areaHelp(area, allEntries())).join('\n\n');
    case '--help-topic':
      return topicHelp(words[0]);
    case '--find':
      return searchHelp(words.join(' ').toLowerCase().match(/\S+/g) ?? []);
  }
  const family = allEntries().filter(({ name }) => familyOf(name) === first);
  const [second = '--help'] = rest;
  if (!['--help', '-h', 'help'].includes(second)) {
    if (family.length === 0) return undefined;
    const seconds = family.map(({ name }) => name.slice(first.length + 1));
    throw misuse(first, `After ${first} comes one of: ${seconds.join(', ')}.`);
  }
  if (family.length > 0) return `${listing(family)}\n\nFor a command's flags: surf COMMAND --help`;
  return topicNames.includes(first) ? topicHelp(first) : undefined;
}
