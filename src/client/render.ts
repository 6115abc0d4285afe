import type { IsolatedBrowser } from '../browser/render/isolated.ts';
import { originRulesOf } from '../home/access/index.ts';
import type { Render } from '../web/fetch/render.ts';
import type { Client } from './index.ts';

/** Gives `use` the browsers of one call. None starts until a page needs it, and the isolated one ends with the call. */
export async function withBrowsers<Result>(
  client: Client,
  profile: string | undefined,
  use: (render: Render) => Promise<Result>,
): Promise<Result> {
  let isolated: Promise<IsolatedBrowser> | undefined;

  const render: Render = async (url, { session, allowPrivate, ...limits }) => {
    if (session === 'isolated') {
      isolated ??= import('../browser/render/isolated.ts').then(
        ({ IsolatedBrowser }) => new IsolatedBrowser(client.configuration.settings.chrome),
      );
      const origins = await originRulesOf(client.configuration);
      return { ...(await (await isolated).render(url, { allowPrivate, origins }, limits)), humanActed: false };
    }
    const { timeoutMs: timeout_ms, maxBytes: max_bytes, signal } = limits;
    const interactive = session === 'interactive';
    const input = { url, interactive, allow_private: allowPrivate, timeout_ms, max_bytes, profile };
    const { final_url, human_acted, ...page } = await client.call('page.load', input, { signal });
    return { ...page, finalUrl: final_url, humanActed: human_acted, jsonCalls: [] };
  };

  try {
    return await use(render);
  } finally {
    await (await isolated)?.close();
  }
}
