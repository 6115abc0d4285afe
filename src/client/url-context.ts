import { SurfError } from '../base/errors.ts';
import { MAX_CONTEXT_FILE_BYTES } from '../base/limits.ts';
import { redactUrl } from '../base/secrets/redact.ts';
import type { PageText } from '../contract/page/fetch.ts';
import type { ContextOptions } from '../contract/rounds/context.ts';
import type { Fetched } from '../web/fetch/index.ts';
import { fetcherFor, type WebCaller } from './web.ts';

/** The errors whose own hints name only flags that `ask` has too. */
const HINTS_FIT = /^(invalid_url|unsupported_scheme|private_network|host_not_found|request_broken|browser_missing)$/;
const OTHER_WAY =
  'See why with `surf fetch URL --trace`. To give it other flags: surf fetch URL FLAGS | surf ask PROMPT';

function contextOf({ url, finalUrl, title, content, error }: Fetched, maxBytes: number): PageText {
  if (error)
    throw new SurfError(error.code, `--with-url ${url}: ${error.message} Nothing was sent.`, {
      hint: HINTS_FIT.test(error.code) ? error.hint : OTHER_WAY,
    });
  if (Buffer.byteLength(content) > maxBytes)
    throw new SurfError('context_too_large', `--with-url ${url}: its content has more than ${maxBytes} bytes.`, {
      hint: 'Raise --max-file-size, or send a part: surf fetch URL --query WORDS | surf ask PROMPT',
    });
  return { url: redactUrl(finalUrl), title, text: content.replaceAll('\0', '') };
}

/** The pages that `--with-url` names, as Markdown. If one cannot be had, it throws. */
export async function fetchContext(options: ContextOptions, caller: WebCaller): Promise<PageText[]> {
  const { with_url, allow_private, max_file_size = MAX_CONTEXT_FILE_BYTES } = options;
  const onWait = (note: string): void => caller.client.warn(note);
  const pages = await fetcherFor(caller).fetchPages([...new Set(with_url)], { allow_private, onWait });
  return pages.map((page) => contextOf(page, max_file_size));
}
