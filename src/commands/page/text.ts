import { readPage } from '../../browser/hub/read-page.ts';
import { SurfError } from '../../base/errors.ts';
import { MAX_CONTEXT_FILE_BYTES } from '../../base/limits.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import type { Handler } from '../../engine/services.ts';
import { findTarget } from '../../engine/tabs/resolve.ts';

const hint = 'Name the page with --page-tab N. See: surf tab.list';

const pageText: Handler<'tab.text'> = async (target, call) => {
  const { id, link, targetId, url } = await findTarget(call, target);
  if (!/^(https?|file):/.test(url))
    throw new SurfError('tab_foreign', `Tab ${id} is at ${redactUrl(url)}, not at a page.`, { hint });
  const page = await readPage(link, targetId, MAX_CONTEXT_FILE_BYTES + 1, call.settings.pageSeconds * 1000);
  if (page.text.length > MAX_CONTEXT_FILE_BYTES)
    throw new SurfError('context_too_large', `Tab ${id} has more than ${MAX_CONTEXT_FILE_BYTES} characters.`, { hint });
  if (!page.text.trim()) throw new SurfError('tab_unavailable', `Tab ${id} shows no text.`, { hint });
  // A query or a fragment can hold a code that is as good as a password.
  const { protocol, host, pathname } = new URL(page.url);
  return { url: `${protocol}//${host}${pathname}`, title: page.title, text: page.text.replaceAll('\0', '') };
};

export const textHandlers = { 'tab.text': pageText };
