import type { MarkdownIt, StateBlock, StateInline } from 'markdown-it';

/** Matches a formula. None may contain its own opening delimiter, so a text full of those is still read in one pass. */
const FORMULA = new RegExp(
  [
    String.raw`\\\(((?:[^\\]|\\[^()])+)\\\)`,
    // Without a space or a sign it is Markdown's escaped bracket, as in \[1\].
    String.raw`\\\[(?![\w.,-]*\\\])((?:[^\\]|\\[^[\]])+)\\\]`,
    String.raw`\$\$((?:[^\\$]|\\.)+)\$\$`,
    // Pandoc's rule, which leaves "$5 and $10" alone; and no word goes on from either end, as in $HOME/$USER.
    String.raw`(?<![\w$])\$(?!\s)((?:[^\\$\n\x60]|\\.)+)(?<!\s)\$(?![\w{(])`,
  ].join('|'),
  'ys',
);
const isDisplayed = (written: string): boolean => /^(\\\[|\$\$)/.test(written);
const hasDelimiter = (line: string): boolean => /\$\$|(?<!\\)\\[[\]]/.test(line);

export interface Formula {
  /** The formula's source, with its delimiters. */
  written: string;
  tex: string;
  isDisplayed: boolean;
}

function formulaAt(text: string, offset: number): Formula | undefined {
  FORMULA.lastIndex = offset;
  const [written, ...groups] = FORMULA.exec(text) ?? [];
  return written === undefined ? undefined : { written, tex: groups.find(Boolean)!, isDisplayed: isDisplayed(written) };
}

function inline(state: StateInline, isSilent: boolean): boolean {
  const formula = formulaAt(state.src, state.pos);
  if (!formula || state.pos + formula.written.length > state.posMax) return false;
  if (!isSilent) Object.assign(state.push('formula', '', 0), { content: formula.written, meta: formula });
  state.pos += formula.written.length;
  return true;
}

/** A formula on lines of its own, where a line such as `=` or `- x` would otherwise make a heading or a list. */
function block(state: StateBlock, first: number, end: number, isSilent: boolean): boolean {
  const lineAt = (line: number): string =>
    state.src.slice(state.bMarks[line]! + state.tShift[line]!, state.eMarks[line]);
  if (!isDisplayed(lineAt(first)) || state.sCount[first]! - state.blkIndent >= 4) return false;
  const lines = [lineAt(first)];
  for (let rest = lineAt(first).slice(2); !hasDelimiter(rest); lines.push(rest)) {
    if (first + lines.length >= end) return false;
    rest = lineAt(first + lines.length);
  }
  const text = lines.join('\n').trimEnd();
  const formula = formulaAt(text, 0);
  if (formula?.written !== text) return false;
  if (isSilent) return true;
  Object.assign(state.push('formula', '', 0), { content: text, meta: formula });
  state.line = first + lines.length;
  return true;
}

/** Makes a `formula` token of `\(…\)`, `\[…\]`, `$…$` and `$$…$$`, before Markdown can read anything into their TeX. */
export function formulas(parser: MarkdownIt): void {
  parser.inline.ruler.before('escape', 'formula', inline);
  parser.block.ruler.before('table', 'formula', block, { alt: ['paragraph', 'reference', 'blockquote', 'list'] });
}
