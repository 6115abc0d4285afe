import { isObject, type Fields, type Json } from '../../machines/workflow/plan.ts';
import type { Bound } from '../../machines/workflow/template.ts';
import { SurfError } from '../../src/base/errors.ts';
import { parseJson } from '../../src/base/json-lines.ts';

interface Reply {
  /** 0 if there was no answer, and -1 if the request could not even be made. */
  status: number;
  text: string;
}

/** The `js` command's input that makes the request. The page's own cookies go with it. */
export function requestScriptFor(input: Fields): Fields {
  const { url, method = 'GET', headers = {}, body, pick: _, ...target } = input;
  const isJson = body !== undefined && typeof body !== 'string';
  const isTyped = Object.keys(headers as Fields).some((name) => name.toLowerCase() === 'content-type');
  const init = {
    method: (method as string).toUpperCase(),
    headers: { ...(isJson && !isTyped && { 'content-type': 'application/json' }), ...(headers as Fields) },
    body: isJson ? JSON.stringify(body) : body,
    credentials: 'include',
  };
  const code = `let status = -1;
try {
  const request = new Request(...JSON.parse(${JSON.stringify(JSON.stringify([url, init]))}));
  status = 0;
  const response = await fetch(request);
  // What was asked may have been done before the redirect, whatever its target says.
  if (response.redirected && !response.ok) throw new Error('its redirect ended in ' + response.status);
  status = response.status;
  return { status, text: await response.text() };
} catch (error) {
  return { status, text: String(error) };
}`;
  return { ...target, code };
}

export const isRefusal = (status: number): boolean => status >= 400 && status < 500 && status !== 408;

/** A `request` step's value. Only a refusal shows that a write was not made: a failing server may have made it. */
export function valueOfReply({ pick }: Fields, reply: Json, isRepeatable: boolean): Bound {
  if (!isObject(reply)) throw new SurfError('outcome_unknown', 'The page gave no reply to the request.');
  const { status, text } = reply as unknown as Reply;
  if (status < 200 || status >= 300) {
    const message = status > 0 ? `The server answered ${status}.` : `The request failed: ${text}`;
    throw new SurfError(
      status < 0 || isRefusal(status) || isRepeatable ? 'request_failed' : 'outcome_unknown',
      message,
    );
  }
  const body = (parseJson(text) as Json | undefined) ?? text;
  const path = typeof pick === 'string' ? (pick.match(/[^.[\]]+/g) ?? []) : [];
  const value = path.reduce<Json | undefined>(
    (part, name) =>
      typeof part === 'object' && part !== null && Object.hasOwn(part, name) ? (part as Fields)[name] : undefined,
    body,
  );
  if (value === undefined && isRepeatable)
    throw new SurfError('request_failed', `The reply has no "${path.join('.')}".`);
  return { value: value === undefined ? body : value, details: { status } };
}
