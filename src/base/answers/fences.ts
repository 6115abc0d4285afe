import { SurfError } from '../errors.ts';

/** A stretch of an answer. `indent` is how far a list has moved its lines to the right. */
export interface Span {
  start: number;
  end: number;
  indent: number;
}

/** A fenced block. Its span is that of its content. */
export interface Block extends Span {
  /** In lower case, or empty. */
  language: string;
  isClosed: boolean;
  /** Where it starts and ends with its fences. */
  outer: [start: number, end: number];
}

const FENCE = /^([ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?)(`{3,}|~{3,})[ \t]*([^`\n]*)$/gm;

export const textAt = (text: string, { start, end, indent }: Span): string =>
  text.slice(start, end).replaceAll(new RegExp(`(?<=^|\n)[ \t]{0,${indent}}`, 'g'), '');

/**
 * An answer's fenced blocks. Models nest fences of one length, which CommonMark would close too early: here a fence
 * that names a language opens an inner block. One that is indented further is content, as is a patch's context line.
 */
export function blocksIn(text: string): Block[] {
  const blocks: Block[] = [];
  let open: { block: Block; fence: string; depth: number } | undefined;
  for (const { 0: line, 1: margin = '', 2: fence = '', 3: info = '', index } of text.matchAll(FENCE)) {
    const language = /^[\w+#-]*/.exec(info)![0].toLowerCase();
    const next = Math.min(index + line.length + 1, text.length);
    if (!open) {
      const span = { start: next, end: text.length, indent: margin.length };
      open = { block: { ...span, language, isClosed: false, outer: [index, text.length] }, fence, depth: 1 };
      blocks.push(open.block);
    } else if (fence.startsWith(open.fence) && !margin.trim() && margin.length <= open.block.indent) {
      const { block } = open;
      open.depth += info.trim() ? 1 : -1;
      if (open.depth > 0) continue;
      Object.assign(block, { end: Math.max(block.start, index - 1), isClosed: true, outer: [block.outer[0], next] });
      open = undefined;
    }
  }
  return blocks;
}

/** The blocks as a message lists them, numbered as `--block` takes them. */
export const listOfBlocks = (blocks: Block[]): string =>
  blocks.map(({ language }, at) => `${at + 1} (${language || 'no language'})`).join(', ');

export function blockNumbered(answer: string, number: number): Block {
  const blocks = blocksIn(answer);
  if (number <= blocks.length) return blocks[number - 1]!;
  throw new SurfError('bad_usage', `The answer has no block ${number}. It has: ${listOfBlocks(blocks) || 'none'}.`);
}

/** Quotes a text in a fence that is longer than any run of backticks in it, so that the text cannot close the fence. */
export function inFence(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
