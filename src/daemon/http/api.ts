import { Hono, type Context } from 'hono';
import { assertAbsolutePaths, pathFieldsOf } from '../../contract/browser-commands.ts';
import type { Command } from '../../contract/define.ts';
import { SurfError } from '../../base/errors.ts';
import { commands } from '../../contract/index.ts';
import { parseJson } from '../../base/json-lines.ts';
import type { Engine } from './engine.ts';
import { streamCall } from './server-sent-events.ts';
import { refuse } from './failures.ts';
import { effectOf, type PageCommand } from '../../contract/page/define.ts';
import type { Guarded } from './guards.ts';
import { isStreamed } from './openapi.ts';

type Input = Record<string, unknown>;

const badInput = (message: string): SurfError => new SurfError('bad_usage', message, { hint: 'See: /openapi.json' });

/** Decodes a body strictly: a prompt in another encoding must not reach the site with its letters replaced. */
function decode(body: ArrayBuffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(body);
  } catch {
    throw badInput('The body is not UTF-8.');
  }
}

function parseObject(text = ''): Input {
  const input = parseJson(text.trim() || '{}');
  if (typeof input !== 'object' || input === null || Array.isArray(input))
    throw badInput('The input must be one JSON object.');
  return input as Input;
}

export const bodyOf = async (request: Request): Promise<Input> => parseObject(decode(await request.arrayBuffer()));

export const sessionOf = ({ req }: Context): string | undefined => req.header('Surf-Session')?.trim() || undefined;

/** `POST /<command>` for each command of the engine, and `GET /<command>` for each that is streamed. */
export function apiRoutes(engine: Engine): Hono<Guarded> {
  const api = new Hono<Guarded>();
  for (const name of engine.commandNames) {
    const command = commands[name] as Command;

    api.post(`/${name}`, async (context) => {
      const input = await bodyOf(context.req.raw);
      assertAbsolutePaths(command, input);
      const warn = (warning: string): void =>
        context.header('Surf-Warning', warning.replaceAll(/[^ -~]/g, '?'), { append: true });
      const channel = { signal: context.req.raw.signal, scope: context.var.scope, session: sessionOf(context), warn };
      return context.json(await engine.execute(name, input, channel));
    });

    if (isStreamed(command)) {
      api.get(`/${name}`, (context) =>
        streamCall(context, async (channel) => {
          const input = parseObject(context.req.query('input'));
          const written = pathFieldsOf(command).find(({ field }) => field in input)?.field;
          if (written) throw badInput(`A GET writes no files: "${written}" needs a POST.`);
          if (effectOf(command as PageCommand, input) !== 'reads')
            throw badInput('A GET changes no page: this input needs a POST.');
          return engine.execute(name, input, { ...channel, session: sessionOf(context) });
        }),
      );
    }

    api.all(`/${name}`, (context) => {
      context.header('Allow', isStreamed(command) ? 'GET, POST' : 'POST');
      return refuse(context, 405, `${name} does not take a ${context.req.method}.`, 'Use POST.');
    });
  }
  return api;
}
