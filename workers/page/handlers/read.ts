import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { ErrorCode } from '../../../src/base/error-codes.ts';
import { SurfError } from '../../../src/base/errors.ts';
import { CREDENTIALS_HINT, WANTS_CREDENTIALS } from '../../../src/base/http-auth.ts';
import type { ParsedInputOf } from '../../../src/contract/index.ts';
import { poll } from '../../../src/base/poll.ts';
import type { readCommands } from '../../../src/contract/page/read.ts';
import { redactTokens, redactUrl } from '../../../src/base/secrets/redact.ts';
import { writeAtomically, reportingWriteErrors } from '../../../src/base/files.ts';
import { unlessNavigated } from '../run-action.ts';
import { truncate } from '../truncate.ts';
import type { PageCall, PageHandler, PageHandlers } from '../page-call.ts';
import { locate, readScopeOf, scopeOf } from '../element.ts';
import { fileReading, fileText } from '../documents.ts';
import { readinessOf } from '../readiness.ts';
import { headerOf } from '../header.ts';
import { locateHandlers } from './locate.ts';

const POLL_MS = 100;
const MAX_FETCH_BYTES = 32 * 2 ** 20;
/** The errors for the states that waiting will not end. */
const wallCodes: Partial<Record<string, ErrorCode>> = {
  login: 'page_login',
  challenge: 'page_challenge',
  'not-found': 'page_not_found',
  error: 'page_error',
};

const saveFile = (path: string, content: Buffer) =>
  reportingWriteErrors(path, undefined, () => writeAtomically(path, content));

async function markup(input: ParsedInputOf<'page.save' | 'page.html'>, call: PageCall): Promise<string> {
  const { frame, query } = await scopeOf(call, input);
  return call.tab.script(frame, 'readHtml', query, input.strip_scripts, input.reveal);
}

const styles: PageHandler<typeof readCommands.measure> = async (input, call) => {
  const { frame, query } = await locate(call, input);
  return call.tab.script(frame, 'styles', query, input.limit);
};

/** Decodes a body in the charset that its type names, unless it has a byte order mark. */
function textOfBody(body: Buffer, type: string): string {
  const text = legacyHookDecode(body, /charset="?([\w-]+)/i.exec(type)?.[1]?.toLowerCase() ?? 'utf-8');
  if (/^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|zip))/.test(type) || text.includes('\0'))
    throw new SurfError('bad_usage', `The body is ${type || 'binary'}, not text.`, {
      hint: 'Save it with --out FILE.',
    });
  return text;
}

export const readHandlers: PageHandlers<typeof readCommands> = {
  ...locateHandlers,
  async read(input, call) {
    const { frame, query } = await readScopeOf(call, input);
    const page = await call.tab.script(frame, 'read', query, input);
    const file = !query && !page.diff && page.total_lines <= 1 && (await fileReading(call, frame, input));
    return { ...page, ...file, tab_id: call.tabId };
  },
  async 'page.text'(input, call) {
    const { frame, query } = await readScopeOf(call, input);
    const text = await call.tab.script(frame, 'readText', query, input.reveal);
    return truncate(text || (query ? '' : await fileText(call, frame, input.reveal)), input);
  },
  'page.markdown': async (input, call) => (await import('./markdown.ts')).pageMarkdown(input, call),
  'page.html': async (input, call) => truncate(await markup(input, call), input),
  async 'page.save'(input, call) {
    // Without a byte order mark, a browser would read the file in the page's original encoding, or guess one.
    const content = Buffer.from(await markup(input, call));
    const isPlain =
      content.every((byte) => byte < 0x80) || /<meta[^>]+charset="?utf-8/i.test(content.toString('latin1', 0, 1024));
    const whole = isPlain ? content : Buffer.concat([Buffer.from('\uFEFF'), content]);
    await saveFile(input.output, whole);
    return { path: input.output, bytes: whole.length };
  },
  'page.state': ({ reveal }, { tab, frame }) => tab.script(frame, 'pageState', reveal),
  'page.readiness': readinessOf,
  async 'wait.ready'(input, call) {
    const { timeoutMs, signal } = call;
    const accepted = ['ready', 'empty', ...input.accept.flatMap((states) => states.split(','))];
    const last = await poll(() => unlessNavigated(readinessOf(input, call)), {
      timeoutMs,
      intervalMs: POLL_MS,
      until: (found) => found && (accepted.includes(found.state) || found.state in wallCodes),
      signal,
    });
    if (last && accepted.includes(last.state)) return last;
    const cause = last?.evidence.join('; ') ?? 'it is between documents';
    const code = last && wallCodes[last.state];
    const what = code ? `is not ready (${last.state})` : `was not ready within ${timeoutMs / 1000} s`;
    const hint = cause.includes(WANTS_CREDENTIALS) ? CREDENTIALS_HINT : undefined;
    throw new SurfError(code ?? 'page_timeout', `The page ${what}: ${cause}.`, { details: last, hint });
  },
  async 'tab.fetch'(input, { tab, frame, timeoutMs }) {
    const headers = input.header.map(headerOf);
    const asked = { url: input.url, headers, csrf: input.csrf, timeoutMs, maxBytes: MAX_FETCH_BYTES };
    const { base64, url, status, type } = await tab.script(frame, 'fetchAsPage', asked);
    const body = Buffer.from(base64, 'base64');
    const facts = { url: input.reveal ? url : redactUrl(url), status, type };
    if (input.out) {
      await saveFile(input.out, body);
      return { ...facts, path: input.out, text: '', total_bytes: body.length, next_offset: null };
    }
    const text = textOfBody(body, type);
    return { ...facts, ...truncate(input.reveal ? text : redactTokens(text), input) };
  },
  async search({ term, limit, case_sensitive, reveal }, { tab, frame }) {
    const found = await tab.script(frame, 'search', term, limit, case_sensitive, reveal);
    if (found.total === 0 && (await tab.script(frame, 'otherDocument'))?.kind === 'pdf')
      throw new SurfError('content_unreadable', 'This is a PDF, which has no elements to find.', {
        hint: 'Get its passages with: surf page.markdown --query WORDS',
      });
    return found;
  },
  'element.styles': styles,
  measure: styles,
};
