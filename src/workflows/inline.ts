import type { Fields, Json } from '../../machines/workflow/plan.ts';
import { flagOf } from '../base/shell-quote.ts';
import { withReadsAsContext } from './piped-reads.ts';
import { errorAtOffset, suggestion, type Source } from './source.ts';
import { fieldName, helpFor, stepCommandNamed, type StepCommand } from './step-commands.ts';

interface Word {
  text: string;
  at: number;
  isFlag: boolean;
}

const NAME = 'The workflow';
/** A comment line, a separator, a word of quoted and bare pieces, or a quote that is never closed. */
const TOKEN = /^[ \t]*#.*|([|\n])|((?:"(?:\\[^]|[^"\\])*"|'[^']*'|%\{[^{}]*\}|[^\s|"'])+)|(["'])/gm;
const PIECE = /"((?:\\[^]|[^"\\])*)"|'([^']*)'/g;
/** Steps that are no command, and take one word. */
const controlSteps = ['sleep', 'approve', 'input', 'fail'];

const unquoted = (word: string): string =>
  word.replaceAll(PIECE, (_, double?: string, single?: string) => single ?? double!.replaceAll(/\\(["\\])/g, '$1'));

function commandsIn(text: string): Word[][] {
  const commands: Word[][] = [[]];
  for (const { 1: separator, 2: word, 3: quote, index: at } of text.matchAll(TOKEN)) {
    if (quote) throw errorAtOffset({ name: NAME, text }, at, 'A quote is not closed.', `Add the closing ${quote}.`);
    if (separator) commands.push([]);
    if (word && word !== '\\') commands.at(-1)!.push({ text: unquoted(word), at, isFlag: /^--?[a-z]/i.test(word) });
  }
  return commands.filter((words) => words.length > 0);
}

type Refuse = (word: Word, what: string, hint: string) => Error;

/** The positional fields that no flag has filled. In `type [TARGET] TEXT`, a lone word is the text. */
function openPositionals({ positionals, required, fields }: StepCommand, args: Fields, words: number): string[] {
  const [first, second = ''] = positionals;
  const isNamed = ['ref', 'selector', 'into'].some((field) => field in args);
  const isLone = words === 1 && required.includes(second) && !(second in args) && fields[second] !== 'list';
  return positionals.slice(first === 'target' && (isNamed || isLone) ? 1 : 0).filter((field) => !(field in args));
}

/** Parses a command's words as the command line would. `--as NAME` is also taken. */
function argumentsOf(
  tool: StepCommand,
  words: Word[],
  refuse: Refuse,
  noteOffset: (field: string, word: Word) => void,
): Fields {
  const args: Fields = {};
  const help = helpFor(tool);
  const kindOf = (field: string) => (Object.hasOwn(tool.fields, field) ? tool.fields[field] : undefined);
  const put = (field: string, value: Json, word: Word): void => {
    const earlier = args[field];
    if (kindOf(field) === 'list') args[field] = [...((earlier as Json[] | undefined) ?? []), value];
    else if (earlier === undefined || earlier === value) args[field] = value;
    else if (tool.commaLists.includes(field)) args[field] = `${earlier as string},${value as string}`;
    else throw refuse(word, `${flagOf(field)} is given twice, with different values.`, 'Give it once.');
    noteOffset(field, word);
  };
  const bare: Word[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index]!;
    if (!word.isFlag) {
      bare.push(word);
      continue;
    }
    const [, flag = '', attached] = /^--?([^=]*)(?:=(.*))?$/s.exec(word.text)!;
    const field = Object.hasOwn(tool.shorts, flag) ? tool.shorts[flag]! : fieldName(flag);
    const kind = field === 'as' ? 'text' : kindOf(field);
    const isBare = tool.optionalValues?.includes(field) && (words[index + 1]?.isFlag ?? true);
    if (kindOf(field.replace(/^no_/, '')) === 'negated' && !kind) put(field.slice(3), false, word);
    else if (kind === 'toggle' || kind === 'negated' || isBare) put(field, attached ?? true, word);
    else if (kind) {
      const value = attached ?? words[++index]?.text;
      if (value === undefined) throw refuse(word, `--${flag} needs a value.`, help);
      put(field, value, word);
    } else if (field !== 'json' && tool.name === 'use') {
      const value = attached ?? (words[index + 1]?.isFlag ? undefined : words[++index]?.text);
      put('arg', value === undefined ? flag : `${flag}=${value}`, word);
    } else if (field !== 'json') {
      const flags = Object.keys(tool.fields).map(flagOf);
      throw refuse(word, `${tool.name} has no --${flag}.`, suggestion(`--${flag}`, flags, help));
    }
  }
  const open = openPositionals(tool, args, bare.length);
  for (const [position, word] of bare.entries()) {
    const list = [...Object.keys(args), ...open].findLast((field) => kindOf(field) === 'list');
    const field = open[position] ?? list;
    const hint = 'Put text that has spaces in quotes, and | between steps.';
    if (!field) throw refuse(word, `${tool.name} takes no further word.`, hint);
    put(field, word.text, word);
  }
  return args;
}

/** Parses commands that stand between pipes, or on lines of their own, into a definition. */
export function parseInline(text: string): Source {
  const offsets = new Map<string, number>();
  const refuse: Refuse = ({ at }, what, hint) => errorAtOffset({ name: NAME, text }, at, what, hint);
  const steps = commandsIn(text).map((given, index): Fields => {
    const [first, ...rest] = given[0]!.text === 'surf' && given.length > 1 ? given.slice(1) : given;
    const noteOffset = (field: string, { at }: Word): void => void offsets.set(`steps.${index}.args.${field}`, at);
    offsets.set(`steps.${index}`, first!.at);
    if (controlSteps.includes(first!.text)) {
      const control = {
        name: 'do',
        fields: { value: 'text' },
        positionals: ['value'],
        shorts: {},
        commaLists: [],
        required: [],
      } as unknown as StepCommand;
      const { value = '', ...others } = argumentsOf(control, rest, refuse, noteOffset);
      return { [first!.text]: value, ...others };
    }
    const isTwoWords = rest[0] && stepCommandNamed(`${first!.text}.${rest[0].text}`);
    const name = isTwoWords ? `${first!.text}.${rest.shift()!.text}` : first!.text;
    const tool = stepCommandNamed(name);
    const { as, ...args } = tool ? argumentsOf(tool, rest, refuse, noteOffset) : ({} as Fields);
    return { tool: name, args, ...(as !== undefined && { as }) };
  });
  const offsetOf: Source['offsetOf'] = (path) =>
    path.length === 0 ? 0 : (offsets.get(path.join('.')) ?? offsetOf(path.slice(0, -1)));
  return { name: NAME, text, value: { steps: withReadsAsContext(steps) }, offsetOf };
}
