import { getStaticTOMLValue, ParseError, parseTOML, type AST } from 'toml-eslint-parser';
import type { Fields } from '../tool.ts';
import { isTable, splice, withEndingsOf, withValue, type ConfigFormat } from './format.ts';

/* Edits TOML at the offsets of its syntax tree, so that comments, order and spelling stay. */

type Path = (string | number)[];

const startsWith = (path: Path, start: Path): boolean => start.every((key, index) => path[index] === key);

const keyText = (path: Path): string =>
  path.map((key) => (/^[\w-]+$/.test(String(key)) ? key : JSON.stringify(key))).join('.');

/** A value on one line. TOML writes strings, numbers and booleans as JSON does. */
function valueText(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(valueText).join(', ')}]`;
  if (!isTable(value)) return JSON.stringify(value);
  return `{ ${Object.entries(value).map(pairText).join(', ')} }`;
}

const pairText = ([key, value]: [string, unknown]): string => `${keyText([key])} = ${valueText(value)}`;

/** A table under its header, and then each table in it under its own. */
export function tomlTables(path: string[], table: Fields): string {
  const entries = Object.entries(table);
  const own = [`[${keyText(path)}]`, ...entries.filter(([, value]) => !isTable(value)).map(pairText)];
  const inner = entries.flatMap(([key, value]) => (isTable(value) ? tomlTables([...path, key], value) : []));
  return [own.join('\n'), ...inner].join('\n\n');
}

function parse(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text);
  } catch (error) {
    if (!(error instanceof ParseError)) throw error;
    throw new Error(`line ${error.lineNumber}, column ${error.column + 1}: ${error.message}`, { cause: error });
  }
}

/** The top of the file and each table under a header, with their key-value pairs. */
function sectionsOf(text: string) {
  const { body } = parse(text).body[0];
  const section = (path: Path, nodes: AST.TOMLKeyValue[], table?: AST.TOMLTable) => ({
    path,
    table,
    pairs: nodes.map((node) => ({ node, path: [...path, ...getStaticTOMLValue(node.key)] })),
  });
  const top = body.filter((node) => node.type === 'TOMLKeyValue');
  const tables = body.filter((node) => node.type === 'TOMLTable');
  return [section([], top), ...tables.map((table) => section(table.resolvedKey, table.body, table))];
}

const lineEndAt = (text: string, offset: number): number => offset + text.slice(offset).search(/\r?\n|$/);

/** Removes a pair's lines, or a table's with the blank line before it. */
function removeNode(text: string, { type, range: [start, end] }: AST.TOMLKeyValue | AST.TOMLTable): string {
  const before = text.slice(0, start).replace(/[ \t]*$/, '');
  const after = text.slice(lineEndAt(text, end)).replace(/^\r?\n/, '');
  return (type === 'TOMLTable' ? before.replace(/(?<=\n)\r?\n$/, '') : before) + after;
}

function set(text: string, path: string[], value: unknown): string {
  const sections = sectionsOf(text);
  const pairs = sections.flatMap((section) => section.pairs);

  // The pair that is the value, or an inline table that holds it.
  const holder = pairs.find((pair) => startsWith(path, pair.path));
  if (holder && (value !== undefined || holder.path.length < path.length)) {
    const updated = withValue(getStaticTOMLValue(holder.node.value), path.slice(holder.path.length), value);
    return splice(text, ...holder.node.value.range, valueText(updated));
  }

  const owned =
    sections.findLast((section) => section.table && startsWith(section.path, path))?.table ??
    pairs.find((pair) => startsWith(pair.path, path))?.node;
  if (owned) return set(removeNode(text, owned), path, value);
  if (value === undefined) return text;

  if (isTable(value)) {
    const gap = text === '' ? '' : text.endsWith('\n') ? '\n' : '\n\n';
    return text + withEndingsOf(text, `${gap}${tomlTables(path, value)}\n`);
  }
  const [section] = sections
    .filter((one) => startsWith(path, one.path))
    .toSorted((a, b) => b.path.length - a.path.length);
  const last = section!.pairs.at(-1)?.node ?? section!.table;
  const line = `${keyText(path.slice(section!.path.length))} = ${valueText(value)}`;
  if (!last) return withEndingsOf(text, `${line}\n`) + text;
  const at = lineEndAt(text, last.range[1]);
  return splice(text, at, at, withEndingsOf(text, `\n${line}`));
}

export const toml: ConfigFormat = { read: (text) => getStaticTOMLValue(parse(text)), set };
