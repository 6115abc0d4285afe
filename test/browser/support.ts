import { expect } from 'vitest';
import { Client } from '../../src/client/index.ts';
import { loadConfiguration } from '../../src/home/settings.ts';
import type { RunOptions } from '../support/cli.ts';
import { testWith } from '../support/fixtures.ts';
import type { World, WorldOptions } from '../support/world.ts';
import { startWeb, type Web } from './web.ts';

export { type Web };

const wordsOf = (line: string): string[] =>
  [...line.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g)].map(([, double, single, bare]) => (double ?? single ?? bare)!);

/** Opens a tab in the background, and waits until it has loaded. */
export async function openTab(world: World, url: string) {
  const client = new Client(await loadConfiguration(world.env));
  const before = new Set((await world.person.tabs()).map(({ targetId }) => targetId));
  const { id } = await client.call('tab.new', { url });
  const target = (await world.person.tabs()).find((tab) => !before.has(tab.targetId) && [url, ''].includes(tab.url));
  const { targetId } = target ?? (await world.person.tabs()).find((tab) => !before.has(tab.targetId))!;
  const evaluate = (expression: string): Promise<any> => world.person.evaluate({ targetId }, expression);
  await expect.poll(() => evaluate(`location.href !== 'about:blank' && document.readyState`)).toBe('complete');
  return {
    id,
    url,
    targetId,
    evaluate,
    record: (): Promise<any[]> => evaluate('record'),
    /** Over the socket, as the command line would. A failure is thrown as `[code] message`. */
    call: (command: string, input: object = {}): Promise<any> =>
      client.call(command as never, { tab_id: id, ...input } as never).catch((error) => {
        throw Object.assign(error, { message: `[${error.failure?.code}] ${error.message}` });
      }),
    surf: (line: string | string[], options?: RunOptions) =>
      world.surf(['--tab-id', String(id), ...(Array.isArray(line) ? line : wordsOf(line))], options),
  };
}
export type Tab = Awaited<ReturnType<typeof openTab>>;

/** `open` takes a page's HTML or its address, and its tabs are closed when the test ends. */
export function browserTest(options?: WorldOptions) {
  return testWith(options).extend<{ web: Web; open: (page: string) => Promise<Tab> }>({
    web: [
      async ({}, use) => {
        const web = await startWeb();
        await use(web);
        web.close();
      },
      { scope: 'file' },
    ],
    open: async ({ world, web }, use) => {
      const tabs: Tab[] = [];
      await use(
        async (page) => tabs[tabs.push(await openTab(world, /^https?:/.test(page) ? page : web.page(page))) - 1]!,
      );
      for (const tab of tabs) await world.person.close(tab).catch(() => {});
    },
  });
}

export const test = browserTest();

/** `{css}` in a line stands for that element's ref. */
export async function withRefs(tab: Tab, line: string): Promise<string> {
  for (const [mark, selector] of line.matchAll(/\{([#.\w][^{}:]*)\}/g))
    line = line.replace(mark, (await tab.call('element.ref', { selector })).ref);
  return line;
}

type Result = Awaited<ReturnType<Tab['surf']>>;
export type Example = [line: string, check: (tab: Tab, result: Result) => unknown];

/** One test for each line of a manual, on a fresh copy of `html`. */
export function examples(html: string | ((web: Web) => string), rows: Example[]): void {
  test.for(rows)('surf %s', async ([line, check], { open, web }) => {
    const tab = await open(typeof html === 'string' ? html : html(web));
    const result = await tab.surf(await withRefs(tab, line.replaceAll('{origin}', web.origin)));
    expect(result, result.stderr).toMatchObject({ code: 0 });
    await check(tab, result);
  });
}
