import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Failure } from '../base/errors.ts';
import type { ReplySource } from '../home/long-replies.ts';
import type { Paths } from '../home/paths.ts';
import { MAX_ERROR_BYTES } from './client-limits.ts';
import { NEXT_PAGE_BYTES, pageOf, saveRest, sizeOf } from './paging.ts';
import type { Fields, ToolResult } from './tool.ts';

/*
 * Turns every tool's result into a reply that reaches the model whole. Claude Code and Codex show the model only
 * `structuredContent` if there is any, and Cursor only `content`. So each must be complete, and within the limit.
 */

const MAX_MESSAGE_BYTES = 1000;

/** A result within the limit. A text that stands for a long value is given without it. */
type Fitted = Omit<ToolResult, 'value'> & { value?: Fields | undefined };

/** Keeps the smallest fields that fit in `maxBytes`. Of an error that does not, it keeps what says how to go on. */
function smallestFields(fields: Fields, maxBytes: number): { kept: Fields; omitted: string[] } {
  let room = maxBytes;
  const omitted = Object.entries(fields)
    .map((field) => ({ name: field[0], size: sizeOf(field) }))
    .toSorted((a, b) => a.size - b.size)
    .flatMap(({ name, size }) => ((room -= size) < 0 ? name : []));
  const kept = Object.fromEntries(Object.entries(fields).filter(([name]) => !omitted.includes(name)));
  if (omitted.includes('error')) {
    const { code, message = '', hint = '' } = fields.error as Partial<Failure>;
    kept.error = { code, message: pageOf(message, 0, MAX_MESSAGE_BYTES), hint: pageOf(hint, 0, MAX_MESSAGE_BYTES) };
  }
  return { kept, omitted };
}

/** The field to page: the answer, or else a text that is most of the value. */
function longTextField(value: Fields, answerIn = ''): string | undefined {
  if (typeof value[answerIn] === 'string') return answerIn;
  const half = sizeOf(value) / 2;
  return Object.keys(value).find((name) => typeof value[name] === 'string' && sizeOf(value[name]) > half);
}

async function pagedText(text: string, maxBytes: number, paths: Paths, source: ReplySource) {
  const page = pageOf(text, 0, maxBytes - NEXT_PAGE_BYTES);
  return page === text ? { page } : { page, nextPage: await saveRest(paths, text, page.length, source) };
}

/** Pages the value's long text or, if it has none, its JSON. Other fields that do not fit are saved too. */
async function pagedValue(result: ToolResult, maxBytes: number, paths: Paths, source: ReplySource): Promise<Fitted> {
  const { value, answerIn, collects } = result;
  const field = longTextField(value, answerIn);
  const { [field ?? '']: text = JSON.stringify(value), ...facts } = value;
  const { kept, omitted } = smallestFields(facts, maxBytes / 4);
  if (field && omitted.length > 0) {
    const json = JSON.stringify(Object.fromEntries(omitted.map((name) => [name, facts[name]])));
    kept.omitted = { fields: omitted.slice(0, 10), ...(await saveRest(paths, json, 0, { job: source.job })) };
  }
  const { page, nextPage } = await pagedText(text as string, maxBytes - sizeOf(kept), paths, source);
  const pageField = field ?? 'json';
  const paged = { ...kept, ...(nextPage && { next_page: nextPage }), [pageField]: page };
  return { ...result, value: paged, answerIn: pageField, collects: nextPage ? undefined : collects };
}

/** The result within the limit. Whatever is left out is saved, and the result says how to get it. A first page collects nothing. */
export async function withinLimit(result: ToolResult, limit: number, paths: Paths): Promise<Fitted> {
  const { value, text, collects, isError } = result;
  const maxBytes = isError ? Math.min(limit, MAX_ERROR_BYTES) : limit;
  if (sizeOf(value) <= maxBytes && sizeOf(text ?? '') <= maxBytes) return result;
  if (text !== undefined && sizeOf(text) <= maxBytes) return { ...result, value: undefined };
  const job = [collects, value.id, value.sessionId].find((id) => typeof id === 'string' && /^[\w-]{8,60}$/.test(id));
  const source = { job: job as string | undefined, collects: !!collects };
  if (text === undefined) return pagedValue(result, maxBytes, paths, source);
  const { page, nextPage } = await pagedText(text, maxBytes, paths, source);
  return {
    ...result,
    value: undefined,
    text: `${page}\n\n${JSON.stringify({ next_page: nextPage })}`,
    collects: undefined,
  };
}

/** Adds the engine's warnings to both forms of a result. */
export function withNotes(result: ToolResult, notes: string[]): ToolResult {
  if (notes.length === 0) return result;
  const text = result.text === undefined ? undefined : [result.text, ...notes].join('\n\n');
  return { ...result, value: { ...result.value, notes: [result.value.notes ?? [], notes].flat() }, text };
}

/**
 * A result in MCP's form. `structuredContent` is for programs. It is left out beside an image, which clients would
 * otherwise drop, and for a client that would show it in place of the text, which is shorter and not escaped.
 */
export function replyOf(result: Fitted, isTextOnly = false): CallToolResult {
  const { value, isError = false, answerIn = '', text, images = [] } = result;
  const { [answerIn]: answer, ...facts } = value ?? {};
  const asJson = typeof answer === 'string' && answer ? [JSON.stringify(facts), answer] : [JSON.stringify(value)];
  const content = [
    ...(text === undefined ? asJson : [text]).map((one) => ({ type: 'text', text: one }) as const),
    ...images.map((image) => ({ type: 'image', ...image }) as const),
  ];
  return { content, ...(value && images.length === 0 && !isTextOnly && { structuredContent: value }), isError };
}
