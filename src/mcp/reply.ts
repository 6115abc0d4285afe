import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Failure } from '../base/errors.ts';
import type { ReplySource } from '../home/long-replies.ts';
import type { Paths } from '../home/paths.ts';
import { MAX_ERROR_BYTES, MAX_REPLY_BYTES, MORE_BYTES, pageOf, saveRest, sizeOf } from './paging.ts';
import type { Fields, ToolResult } from './tool.ts';

/*
 * Turns every tool's result into a reply that reaches the model whole. Claude Code and Codex show the model only
 * `structuredContent` if there is any, and Cursor only `content`. So each must be complete, and within the limit.
 */

const MAX_MESSAGE_BYTES = 1000;

/** A result, and whether it is only the first page of the tool's own. */
type Fitted = Omit<ToolResult, 'value'> & { value?: Fields; isPartial?: boolean };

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
  const page = pageOf(text, 0, maxBytes - MORE_BYTES);
  return page === text ? { page } : { page, more: await saveRest(paths, text, page.length, source) };
}

/** Pages the value's long text or, if it has none, its JSON. Other fields that do not fit are saved too. */
async function pagedValue({ value, answerIn }: ToolResult, maxBytes: number, paths: Paths, source: ReplySource) {
  const field = longTextField(value, answerIn);
  const { [field ?? '']: text = JSON.stringify(value), ...facts } = value;
  const { kept, omitted } = smallestFields(facts, maxBytes / 4);
  if (field && omitted.length > 0) {
    const json = JSON.stringify(Object.fromEntries(omitted.map((name) => [name, facts[name]])));
    kept.omitted = { fields: omitted.slice(0, 10), ...(await saveRest(paths, json, 0, { job: source.job })) };
  }
  const { page, more } = await pagedText(text as string, maxBytes - sizeOf(kept), paths, source);
  const pageField = field ?? 'json';
  return { value: { ...kept, ...(more && { more }), [pageField]: page }, answerIn: pageField, isPartial: !!more };
}

/** The result within the limit. Whatever is left out is saved, and the result says how to get it. */
export async function withinLimit(result: ToolResult, paths: Paths): Promise<Fitted> {
  const { value, text, collects, isError } = result;
  const maxBytes = isError ? MAX_ERROR_BYTES : MAX_REPLY_BYTES;
  if (sizeOf(value) <= maxBytes && sizeOf(text ?? '') <= maxBytes) return result;
  const job = [collects, value.id, value.sessionId].find((id) => typeof id === 'string' && /^[\w-]{8,60}$/.test(id));
  const source = { job: job as string | undefined, collects: !!collects };
  if (text === undefined) return { ...result, ...(await pagedValue(result, maxBytes, paths, source)) };
  const { page, more } = await pagedText(text, maxBytes, paths, source);
  return {
    ...result,
    value: undefined,
    text: more ? `${page}\n\n${JSON.stringify({ more })}` : page,
    isPartial: !!more,
  };
}

/** Adds the engine's warnings to both forms of a result. */
export function withNotes(result: ToolResult, notes: string[]): ToolResult {
  if (notes.length === 0) return result;
  const text = result.text === undefined ? undefined : [result.text, ...notes].join('\n\n');
  return { ...result, value: { ...result.value, notes: [result.value.notes ?? [], notes].flat() }, text };
}

/** A result in MCP's form. One with an image has no `structuredContent`, since clients would then drop the image. */
export function replyOf({ value, isError = false, answerIn = '', text, images = [] }: Fitted): CallToolResult {
  const { [answerIn]: answer, ...facts } = value ?? {};
  const asJson = typeof answer === 'string' && answer ? [JSON.stringify(facts), answer] : [JSON.stringify(value)];
  const content = [
    ...(text === undefined ? asJson : [text]).map((one) => ({ type: 'text', text: one }) as const),
    ...images.map((image) => ({ type: 'image', ...image }) as const),
  ];
  return { content, ...(value && images.length === 0 && { structuredContent: value }), isError };
}
