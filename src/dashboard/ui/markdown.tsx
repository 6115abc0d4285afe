import MarkdownIt, { type Token } from 'markdown-it';
import { createElement, Fragment, memo, type ReactNode } from 'react';
import { DrawnFormula } from '../maths/formula.tsx';
import { formulas, type Formula } from '../maths/syntax.ts';
import { CodeBlock } from './code-block.tsx';
import { OutsideLink } from './outside-link.tsx';

/** The most text that is parsed. More would freeze the page. */
const MAX_PARSED_CHARS = 100_000;
/** The deepest nesting that is drawn. Markdown's emphasis can nest without end. */
const MAX_DEPTH = 100;
/** The most formulas that are drawn. Any more are shown as they are written. */
const MAX_FORMULAS = 1000;

const parser = new MarkdownIt({ html: false, linkify: true }).use(formulas);

const attribute = (token: Token, name: string): string => String(token.attrGet(name) ?? '');

function leaf(token: Token): ReactNode {
  switch (token.type) {
    case 'inline':
      return elementsOf(token.children ?? []);
    case 'softbreak':
      return '\n';
    case 'hardbreak':
    case 'hr':
      return createElement(token.tag);
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'formula':
      return <DrawnFormula {...(token.meta as unknown as Formula)} />;
    case 'fence':
    case 'code_block':
      return <CodeBlock code={token.content.replace(/\n$/, '')} language={/[\w+#-]*/.exec(token.info.trim())![0]} />;
    case 'image':
      // An image is only linked: loading it would tell its host that the answer was read, and leak what its address
      // holds.
      return <OutsideLink href={attribute(token, 'src')}>[image{token.content && `: ${token.content}`}]</OutsideLink>;
    default:
      return token.content;
  }
}

function branch(opening: Token, children: ReactNode): ReactNode {
  if (opening.hidden) return children;
  if (opening.tag === 'a') return <OutsideLink href={attribute(opening, 'href')}>{children}</OutsideLink>;
  const start = attribute(opening, 'start') || undefined;
  const className = /right|center/.exec(attribute(opening, 'style'))?.[0];
  // A table may scroll sideways, which the keyboard can do only where it has the focus.
  const tabIndex = opening.tag === 'table' ? 0 : undefined;
  return createElement(opening.tag, { start, className, tabIndex }, children);
}

const together = (children: ReactNode[]): ReactNode =>
  children.map((child, position) => <Fragment key={position}>{child}</Fragment>);

/** Turns tokens into elements. Tags come from the parser's fixed set, and the text is only ever their content. */
function elementsOf(tokens: Token[]): ReactNode {
  const open: { opening?: Token; children: ReactNode[] }[] = [{ children: [] }];
  let depth = 0;
  for (const token of tokens) {
    const isTooDeep = Math.max(depth, depth + token.nesting) > MAX_DEPTH;
    depth += token.nesting;
    if (token.nesting === 0) open.at(-1)!.children.push(leaf(token));
    else if (isTooDeep) continue;
    else if (token.nesting > 0) open.push({ opening: token, children: [] });
    else {
      const { opening, children } = open.pop()!;
      open.at(-1)!.children.push(branch(opening!, together(children)));
    }
  }
  return together(open[0]!.children);
}

/** Renders untrusted Markdown. HTML in it is shown as text. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  if (text.length > MAX_PARSED_CHARS)
    return (
      <pre className="verbatim" tabIndex={0}>
        {text}
      </pre>
    );
  const tokens = parser.parse(text, {});
  const found = tokens.flatMap((token) => token.children ?? token).filter(({ type }) => type === 'formula');
  for (const token of found.slice(MAX_FORMULAS)) token.type = 'code_inline';
  return <div className="markdown">{elementsOf(tokens)}</div>;
});
