import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Page } from 'playwright-core';
import { nonceOf, withSentinel } from '../../machines/round/sentinel.ts';
import { toMarkdown } from '../../src/browser/markdown.ts';
import { chatScriptCall, evaluateIsolated } from '../../src/browser/links/isolated-world.ts';
import type { ChatApi } from '../../src/browser/injected/chat/api.ts';
import { defineProvider } from '../../src/providers/define.ts';
import { allProviders } from '../../src/providers/index.ts';
import type { Provider } from '../../src/providers/provider.ts';
import { DIST } from '../support/cli.ts';
import { CAPTURES, SENTINEL } from '../support/pages.ts';
import type { Send } from '../../src/browser/cdp-types.ts';

const ADDRESS = 'https://any.test/';
export const ARTICLES = join(CAPTURES, '../articles');

/** The built-in sites, and one of which only the address is known. */
export const everySite: Provider[] = [
  ...allProviders(),
  defineProvider({ name: 'unknown', title: 'Unknown', newChatUrl: ADDRESS }),
];

export const pagesIn = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder) : []).filter((name) => /\.html(\.gz)?$/.test(name));

export function readPage(folder: string, name: string): string {
  const bytes = readFileSync(join(folder, name));
  return (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
}

/** Loads a page, none of whose scripts run, and puts the chat script in an isolated world as the engine does. */
export async function openApart(page: Page, body: string, contentType = 'text/html; charset=utf-8') {
  await page.unrouteAll();
  const headers = { 'content-security-policy': "default-src 'none'; style-src 'unsafe-inline'; sandbox allow-scripts" };
  await page.route('**', (route) =>
    route.request().url() === ADDRESS ? route.fulfill({ body, contentType, headers }) : route.abort(),
  );
  await page.goto(ADDRESS);
  const session = await page.context().newCDPSession(page);
  const { frameTree } = await session.send('Page.getFrameTree');
  async function evaluate(expression: string) {
    const reply = await evaluateIsolated(session.send.bind(session) as Send, frameTree.frame.id, 'surf', expression);
    if (reply.exceptionDetails)
      throw new Error(`${expression.slice(0, 80)}: ${reply.exceptionDetails.exception.description}`);
    return reply.result.value;
  }
  await evaluate(readFileSync(join(DIST, 'chat-script.js'), 'utf8'));
  return {
    evaluate,
    script: async (name: keyof ChatApi, ...args: unknown[]) => (await evaluate(chatScriptCall(name, args)))[0],
    /** Makes the whole page the answer to a prompt of ours. */
    makeTurn: () =>
      evaluate(`{
        const p = (textContent) => Object.assign(document.createElement('p'), { textContent });
        document.body?.prepend(p(${JSON.stringify(withSentinel('Hello', SENTINEL))}));
        document.body?.append(p(${JSON.stringify(SENTINEL)}));
      }`),
  };
}

/** Everything that a round or the doctor asks of a page. It rejects if any of it throws. */
export async function wholeLook({ script }: Awaited<ReturnType<typeof openApart>>, { page }: Pick<Provider, 'page'>) {
  await script('brief', { page, nonce: nonceOf(SENTINEL) });
  const seen = {
    look: await script('look'),
    checkup: await script('checkup'),
    markdown: toMarkdown(await script('answerHtml')),
    text: await script('answerText'),
    limit: await script('limitOn', 'Pro Thinking'),
  };
  for (const name of ['pageText', 'lookAtFiles', 'lookAtCards', 'recentLinks', 'markCopyButton', 'toolRows'] as const)
    await script(name);
  await script('savedPage', false);
  await script('showNewest');
  await script('pressStop');
  if (seen.look.hasComposer) {
    await script('clearComposer', await script('draft'));
    await script('type', 'One\nTwo');
    await script('arm', 'latch', 1000);
    await script('sendPoint');
    await script('withdrawDraft');
    await script('release');
  }
  return seen;
}
