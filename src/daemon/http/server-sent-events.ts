import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { failureOf } from '../../base/errors.ts';
import type { Channel } from './engine.ts';
import type { Guarded } from './guards.ts';

const KEEP_ALIVE_MS = 15_000;
/** How far a reader may fall behind before it is cut off. It can reconnect, and then gets the current state. */
const MAX_BACKLOG_CHARS = 4 * 1024 * 1024;

/** A call as server-sent events: any number of `update`, then `result` or `failure`. */
export function streamCall(context: Context<Guarded>, call: (channel: Channel) => Promise<unknown>): Response {
  return streamSSE(context, async (stream) => {
    let backlogChars = 0;
    const write = async (text: string): Promise<void> => {
      if (backlogChars > MAX_BACKLOG_CHARS) return void context.env.outgoing.destroy();
      backlogChars += text.length;
      await stream.write(text);
      backlogChars -= text.length;
    };
    const send = (event: string, data: unknown): Promise<void> =>
      write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);

    void write(': open\n\n');
    const keepAlive = setInterval(() => void write(': alive\n\n'), KEEP_ALIVE_MS);
    await call({
      signal: context.req.raw.signal,
      scope: context.var.scope,
      update: (update) => void send('update', update),
    })
      .finally(() => clearInterval(keepAlive))
      .then(
        (result) => send('result', result),
        (error: unknown) => send('failure', failureOf(error)),
      );
  });
}
