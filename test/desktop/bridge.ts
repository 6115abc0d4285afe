import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { expect } from 'vitest';
import type { Person } from '../support/browser.ts';
import { COMPOSER } from '../tabs/desk.ts';

export interface View {
  viewId: string;
  targetId: string;
  isLocked: boolean;
}

export interface ToolCall {
  name: string;
  args: { viewId?: string; script?: string; url?: string; newTab?: boolean };
}

const say = (text: string | undefined, viewId?: string) => ({
  content: [{ type: 'text', text }, ...(viewId ? [{ type: 'metadata', viewId }] : [])],
});

/**
 * A stand-in for cursor-browser-bridge, whose views are windows of a real browser. As in the real one, a tool that is
 * given an unknown view acts on the first, and many failures are prose with status 200. It waits for no promise.
 */
export async function startBridge(person: Person) {
  const views: View[] = [];
  const calls: ToolCall[] = [];
  let interception: { matches(call: ToolCall): boolean; run(): Promise<unknown>; done(): void } | undefined;

  async function add(url: string): Promise<View> {
    const { targetId } = await (await person.cdp()).call('Target.createTarget', { url, newWindow: true });
    return views[views.push({ viewId: randomBytes(3).toString('hex'), targetId, isLocked: false }) - 1]!;
  }

  async function listTabs() {
    const { targetInfos } = await (await person.cdp()).call('Target.getTargets', { filter: [{ type: 'page' }] });
    const lines = views.map(({ viewId, targetId }, index) => {
      const { title, url } = targetInfos.find((target) => target.targetId === targetId) ?? {};
      return `[${index}] "${title || 'New Tab'}" - ${url || 'about:blank'} (viewId: ${viewId})`;
    });
    return say(lines.length > 0 ? ['Open tabs:', ...lines].join('\n') : 'No browser tabs open.');
  }

  async function runTool({ name, args }: ToolCall) {
    if (name === 'browser_tabs') return listTabs();
    const named = views.find(({ viewId }) => viewId === args.viewId);
    const view = named ?? views[0];
    if (name === 'browser_navigate') {
      const reused = named ?? (args.newTab ? undefined : view);
      if (reused) await person.send(reused, 'Page.navigate', { url: args.url! });
      return say('Page: ', (reused ?? (await add(args.url!))).viewId);
    }
    if (!['browser_evaluate', 'browser_lock', 'browser_unlock'].includes(name)) return undefined;
    if (!view) return say('No browser tab available.');
    if (name !== 'browser_evaluate') {
      view.isLocked = name === 'browser_lock';
      return say(view.isLocked ? 'Browser locked.' : 'Browser unlocked.', view.viewId);
    }
    const { result, exceptionDetails } = await person.send(view, 'Runtime.evaluate', {
      expression: args.script!,
      returnByValue: true,
      allowUnsafeEvalBlockedByCSP: false,
    });
    if (exceptionDetails) throw new Error('Script failed to execute.');
    return say(JSON.stringify(result.value, null, 2), view.viewId);
  }

  async function answer(call: ToolCall): Promise<[number, object]> {
    calls.push(call);
    const waiting = interception?.matches(call) ? interception : undefined;
    if (waiting) interception = undefined;
    try {
      await waiting?.run();
      const result = await runTool(call);
      return result ? [200, result] : [404, { error: `Unknown tool: ${call.name}` }];
    } catch (error) {
      return [500, { error: (error as Error).message }];
    } finally {
      waiting?.done();
    }
  }

  async function respond(request: IncomingMessage, response: ServerResponse) {
    const route = `${request.method} ${request.url}`;
    const call = route === 'POST /tool' && ((await json(request).catch(() => undefined)) as ToolCall | undefined);
    const [status, body] = call ? await answer(call) : route === 'GET /health' ? [200, { ok: true }] : [404, {}];
    response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
  }

  const server = createServer((request, response) => void respond(request, response));
  const listen = () => once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = (): void => server.close().closeAllConnections();
  await listen();

  return {
    views,
    calls,
    listen,
    stop,
    get port(): number {
      return (server.address() as AddressInfo).port;
    },
    async open(url: string): Promise<View> {
      const view = await add(url);
      const isLoaded = url.startsWith('https://chatgpt.com') ? `!!${COMPOSER}` : '!!document.title';
      await expect.poll(() => person.evaluate(view, isLoaded).catch(() => false)).toBe(true);
      return view;
    },
    async close(view: View): Promise<void> {
      views.splice(views.indexOf(view), 1);
      await person.close(view);
    },
    /** Does `run` just before the next call that has `part` in its name or script. Resolves once that call has ended. */
    before(part: string, run: () => Promise<unknown>): Promise<void> {
      const matches = ({ name, args }: ToolCall): boolean => `${name} ${args.script}`.includes(part);
      return new Promise((done) => (interception = { matches, run, done }));
    },
  };
}

export type StandInBridge = Awaited<ReturnType<typeof startBridge>>;
