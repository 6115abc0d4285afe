import { lookup } from 'mrmime';
import { misuse } from '../../../src/base/errors.ts';
import { parseJson } from '../../../src/base/json-lines.ts';
import { assertNoSecrets } from '../../../src/base/secrets/check.ts';
import { routesOf, type Rule } from '../../../src/browser/sessions/inspect/routes.ts';
import type { ParsedInputOf } from '../../../src/contract/index.ts';
import type { routeCommands } from '../../../src/contract/page/routes.ts';
import { readBytes } from '../files.ts';
import { headerOf } from '../header.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';

/** Headers whose effect is on the whole profile, and so on the user's other tabs. */
const OUTLASTS_TAB = /^(set-cookie|clear-site-data|strict-transport-security)$/;

async function replyOf(input: ParsedInputOf<'network.mock'>): Promise<Rule['reply']> {
  const { status, body, file, content_type, header, allow_sensitive } = input;
  if (file && body !== undefined) throw misuse('network.mock', 'Give --body or --file, not both.');
  const guessedType = file
    ? (lookup(file) ?? 'application/octet-stream')
    : `${parseJson(body ?? '') === undefined ? 'text/plain' : 'application/json'}; charset=utf-8`;
  const given = [`content-type: ${content_type ?? guessedType}`, ...header, 'cache-control: no-store'].map(headerOf);
  const headers = Object.fromEntries(given.map(([name, value]) => [name.toLowerCase(), value]));
  const lasting = Object.keys(headers).find((name) => OUTLASTS_TAB.test(name));
  if (lasting) throw misuse('network.mock', `A mock cannot send ${lasting}, which would reach other tabs.`);
  // The page reads the file, just as it would an upload.
  if (file) await assertNoSecrets({ file: [file], allow_sensitive });
  return { status, headers, body: file ? await readBytes(file) : Buffer.from(body ?? '') };
}

async function addRule({ pattern, method }: ParsedInputOf<'network.block'>, { tab }: PageCall, reply?: Rule['reply']) {
  await routesOf(tab).add({ pattern, method: method?.toUpperCase() ?? null, reply });
  return { routes: routesOf(tab).views };
}

export const routeHandlers: PageHandlers<typeof routeCommands> = {
  'network.block': (input, call) => addRule(input, call),
  'network.mock': async (input, call) => addRule(input, call, await replyOf(input)),
  'network.routes': async (_, { tab }) => ({ routes: routesOf(tab).views }),
  async 'network.unroute'({ route }, { tab }) {
    const routes = routesOf(tab);
    if (route !== undefined && !routes.views.some(({ id, pattern }) => route === id || route === pattern))
      throw misuse('network.unroute', `The tab has no block or mock ${route}. See: surf network.routes`);
    await routes.remove(route);
    return { routes: routes.views };
  },
};
