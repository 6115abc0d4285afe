import type { ParsedInputOf } from '../../../contract/index.ts';
import type { RequestDetail } from '../../../contract/page/logs-views.ts';
import { isText, type Exchange } from './network-log.ts';
import type { Redactor } from './redactor.ts';

type Filter = Pick<ParsedInputOf<'network'>, 'filter' | 'origin' | 'method' | 'status' | 'type' | 'body'>;

const BODY_START_CHARS = 1500;

export function matches({ url, method, type, status, failure }: Exchange, filter: Filter): boolean {
  const isAmong = (list: string | undefined, test: (one: string) => boolean): boolean =>
    list === undefined || list.toLowerCase().split(',').some(test);
  const { origin, host, hostname } = URL.parse(url) ?? {};
  const hasStatus = (code: string): boolean =>
    code === 'failed' ? !!failure : new RegExp(`^${code.replaceAll('x', '.')}$`).test(String(status ?? ''));
  return (
    [filter.filter, filter.body].every((part = '') => url.toLowerCase().includes(part.toLowerCase())) &&
    isAmong(filter.origin, (one) => [origin, host, hostname].includes(one.replace(/\/$/, ''))) &&
    isAmong(filter.method, (one) => one === method.toLowerCase()) &&
    isAmong(filter.type, (one) => one === type) &&
    isAmong(filter.status, hasStatus)
  );
}

export function summaryOf(exchange: Exchange, redactor: Redactor) {
  const { id, time, method, type, status, failure, bytes, duration_ms } = exchange;
  const url = redactor.text(exchange.url);
  const initiator = exchange.initiator && redactor.text(exchange.initiator);
  return { id, time, method, url, type, status, failure, bytes, duration_ms, initiator };
}

export function detailOf(exchange: Exchange, redactor: Redactor): RequestDetail {
  const { request_body, body } = exchange;
  return {
    ...exchange,
    ...summaryOf(exchange, redactor),
    request_headers: redactor.headers(exchange.request_headers),
    request_body: request_body && redactor.text(request_body),
    response_headers: redactor.headers(exchange.response_headers),
    body: body && (isText(exchange) ? redactor.text(body.toString()) : body.toString('base64')),
    body_encoding: body && !isText(exchange) ? 'base64' : 'utf8',
  };
}

export function shortenBodies({ request_body, body, ...detail }: RequestDetail): RequestDetail {
  const isLong = (text: string | null): boolean => (text?.length ?? 0) > BODY_START_CHARS;
  const start = (text: string | null) => (isLong(text) ? `${text!.slice(0, BODY_START_CHARS)}…` : text);
  const body_state = isLong(body) ? 'truncated' : detail.body_state;
  return { ...detail, request_body: start(request_body), body: start(body), body_state };
}

export const totalsOf = (exchanges: Exchange[]) => ({
  requests: exchanges.length,
  failed: exchanges.filter(({ failure, status }) => (status === null ? failure : status >= 400)).length,
  bytes: exchanges.reduce((total, { bytes }) => total + bytes, 0),
});
