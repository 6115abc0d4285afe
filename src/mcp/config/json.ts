import { createScanner, findNodeAtLocation, parseTree, stripComments, type Node } from 'jsonc-parser';
import { parseJsonObject } from '../../base/json-file.ts';
import { splice, withEndingsOf, withValue, type ConfigFormat } from './format.ts';

/*
 * Edits JSON with comments, at the offsets of its syntax tree. The parser's own `modify` reformats the member before
 * the one that it adds, and deletes the comments before one that it removes.
 */

const endOf = ({ offset, length }: Node): number => offset + length;

/** The offset of the comma after a member, if it has one. */
function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  const offset = scanner.getTokenOffset();
  return text[offset] === ',' ? offset : undefined;
}

const endsInLineComment = (text: string): boolean => !stripComments(`${text} 0`).endsWith(' 0');

const indentUnitOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

/** A value as JSON, for a member at this depth. */
function jsonAt(text: string, depth: number, value: unknown): string {
  const unit = indentUnitOf(text);
  return withEndingsOf(text, JSON.stringify(value, null, unit).replaceAll('\n', `\n${unit.repeat(depth)}`));
}

function addMember(text: string, object: Node, depth: number, name: string, value: unknown): string {
  const newLine = (level: number): string => withEndingsOf(text, `\n${indentUnitOf(text).repeat(level)}`);
  const last = object.children!.at(-1);
  const hasTrailingComma = !!last && commaAfter(text, last) !== undefined;
  const brace = endOf(object) - 1;
  const at = text.slice(0, brace).trimEnd().length;
  const member = `${JSON.stringify(name)}: ${jsonAt(text, depth, value)}${hasTrailingComma ? ',' : ''}`;
  const added = splice(text, at, at, newLine(depth) + member + (at === brace && !last ? newLine(depth - 1) : ''));
  return last && !hasTrailingComma ? splice(added, endOf(last), endOf(last), ',') : added;
}

function removeMember(text: string, member: Node): string {
  const siblings = member.parent!.children!;
  const previous = siblings[siblings.indexOf(member) - 1];
  const ownComma = commaAfter(text, member);
  let edited = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1);
  const before = text.slice(0, member.offset).trimEnd();
  // The line break before the member may be what ends a comment.
  const keepsBreak = endsInLineComment(before) && !/^[ \t]*\r?\n/.test(edited.slice(endOf(member)));
  edited = splice(edited, keepsBreak ? member.offset : before.length, endOf(member));
  const spareComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return spareComma === undefined ? edited : splice(edited, spareComma, spareComma + 1);
}

function set(given: string, path: string[], value: unknown): string {
  const text = stripComments(given).trim() ? given : `${given}${/[^\n]$/.test(given) ? '\n' : ''}{}\n`;
  const root = parseTree(text, [], { allowTrailingComma: true })!;
  const node = findNodeAtLocation(root, [...path]);
  if (value === undefined) return node ? removeMember(text, node.parent!) : given;
  if (node) return splice(text, node.offset, endOf(node), jsonAt(text, path.length, value));
  const [parentPath, name] = [path.slice(0, -1), path.at(-1)!];
  const parent = findNodeAtLocation(root, [...parentPath]);
  return parent?.type === 'object'
    ? addMember(text, parent, path.length, name, value)
    : set(text, parentPath, withValue({}, [name], value));
}

export const json: ConfigFormat = { read: parseJsonObject, set };
