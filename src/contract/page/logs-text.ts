import type { ListedRequest, Message, Paging, SocketFrame } from './logs-views.ts';

export const sizeText = (bytes: number): string => (bytes < 1000 ? `${bytes}B` : `${Math.round(bytes / 1000)}kB`);

export const figuresText = (figures: object): string =>
  Object.entries(figures)
    .map(([name, value]) => `${name}: ${value}`)
    .join('\n');

/** Indents a page's text, so that none of its lines can pass for one of ours. */
const indented = (text: string): string => text.replaceAll('\n', '\n    ');
const fileOf = (place: string): string => place.replace(/[?#].*(?=:\d+$)/, '').replace(/.*\/(?=[^:])/, '');

function listText(lines: string[], none: string, { earlier, next_skip, dropped }: Paging): string {
  return [
    ...(dropped > 0 ? [`[${dropped} older ones are no longer kept.]`] : []),
    ...(earlier > 0 ? [`[Cut: ${earlier} earlier ones match. For those, add --skip ${next_skip}]`] : []),
    ...(lines.length > 0 ? lines : [none]),
  ].join('\n');
}

export const messageLine = ({ level, text, source }: Message): string =>
  `[${level}] ${indented(text)}${source ? ` (${fileOf(source)})` : ''}`;

export const messagesText = (output: Paging & { messages: Message[] }): string =>
  listText(output.messages.map(messageLine), 'No messages.', output);

const headerLines = (mark: string, headers = {}): string[] =>
  Object.entries(headers).map(([name, value]) => `  ${mark} ${name}: ${indented(String(value))}`);

export function requestText(request: ListedRequest): string {
  const { id, method, status, failure, url, bytes, duration_ms, initiator, request_body, body, body_state } = request;
  const facts = [id, method, status ?? (failure ? 'failed' : 'pending'), url, sizeText(bytes)];
  const more = [duration_ms !== null && `${duration_ms}ms`, failure, initiator && `⟵ ${fileOf(initiator)}`];
  const rest = body ? `. See: surf network.body ${id}` : '';
  return [
    [...facts, ...more.filter(Boolean)].join(' '),
    ...headerLines('>', request.request_headers),
    ...(request_body ? [`  > ${indented(request_body)}`] : []),
    ...headerLines('<', request.response_headers),
    ...(body ? [`  < ${indented(body)}`] : []),
    ...(body_state && body_state !== 'complete' ? [`  [Body: ${body_state}${rest}]`] : []),
  ].join('\n');
}

const frameLine = ({ direction, text }: SocketFrame): string => `${direction === 'sent' ? '→' : '←'} ${indented(text)}`;

export function requestsText(output: Paging & { requests: ListedRequest[]; frames?: SocketFrame[]; har?: string }) {
  const { requests, frames = [], har } = output;
  const none = "No requests. They are kept from a tab's first command on; to see a page load, add --reload";
  const lines = [...requests.map(requestText), ...frames.map(frameLine)];
  return listText(lines, none, output) + (har ? `\nWrote ${har}` : '');
}
