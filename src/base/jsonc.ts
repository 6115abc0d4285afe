import {
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from 'jsonc-parser';

export type Path = (string | number)[];

export interface Located {
  value: unknown;
  /** The offset of a value in the text or, if it is missing, of its nearest parent. A member's offset is its name's. */
  offsetOf: (path: Path) => number;
}

const SHOWN_CHARS = 40;

const flaws: Record<string, [what: string, hint: string]> = {
  CommaExpected: ['A comma is missing.', 'Put one before this, or close the list or object before it.'],
  ColonExpected: ['A colon is missing.', 'Write a member as "name": value.'],
  CloseBraceExpected: ['An object is not closed.', 'Add the missing }.'],
  CloseBracketExpected: ['A list is not closed.', 'Add the missing ].'],
  EndOfFileExpected: ['Something follows the definition.', 'Remove it, or the bracket that closes too early.'],
  UnexpectedEndOfString: ['A string is not closed.', String.raw`End it with ", and write a line break in it as \n.`],
  UnexpectedEndOfComment: ['A comment is not closed.', 'End it with */.'],
  InvalidEscapeCharacter: ['A backslash begins no escape.', String.raw`Write a backslash as \\.`],
  InvalidCharacter: ['A string has a control character.', String.raw`Write a tab as \t.`],
  ValueExpected: ['A value is missing.', 'Put one here, or remove the comma or name before it.'],
};

/** The first member whose name repeats within its object. The parser would silently drop the earlier one. */
function repeatedName({ type, children = [] }: Node): Node | undefined {
  const names = type === 'object' ? children.map((member) => member.children![0]!) : [];
  const seen = new Set<unknown>();
  return names.find(({ value }) => seen.has(value) || !seen.add(value)) ?? children.map(repeatedName).find(Boolean);
}

type Refusal = (offset: number, what: string, hint: string) => Error;

/** Refuses text in a Markdown code fence, as it often is when copied from a chat. */
export function assertNoCodeFence(text: string, refusal: Refusal): void {
  if (/^\s*```/.test(text))
    throw refusal(text.indexOf('`'), 'It is in a Markdown code fence.', 'Remove the lines that start with ```.');
}

/** Parses JSON as people write it, with comments and trailing commas. */
export function readJsonc(text: string, refusal: Refusal): Located {
  assertNoCodeFence(text, refusal);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true })!;
  if (errors[0]) {
    const { error, offset, length } = errors[0];
    const [what, hint] = flaws[printParseErrorCode(error)] ?? [
      `${text.slice(offset, offset + Math.min(length, SHOWN_CHARS))} is not JSON.`,
      'Put names and text in straight double quotes.',
    ];
    throw refusal(offset, what, hint);
  }
  const repeated = repeatedName(tree);
  if (repeated)
    throw refusal(repeated.offset, `"${repeated.value}" is here twice.`, 'Remove one, or give each braces of its own.');

  const offsetOf = (path: Path): number => {
    const node = findNodeAtLocation(tree, [...path]);
    if (!node) return offsetOf(path.slice(0, -1));
    return (node.parent?.type === 'property' ? node.parent : node).offset;
  };
  // The parser's objects have no prototype.
  return { value: structuredClone(getNodeValue(tree)), offsetOf };
}
