import { Hono } from 'hono';
import { assertAbsolutePaths } from '../../contract/browser-commands.ts';
import type { Command } from '../../contract/define.ts';
import { failure, failureOf } from '../../base/errors.ts';
import { commands } from '../../contract/index.ts';
import { surfagentRoutes } from '../../compat/surfagent.ts';
import { scopes } from '../../contract/protocol.ts';
import { engineConfiguration } from '../../home/engine-environment.ts';
import { apiRoutes, bodyOf, sessionOf } from './api.ts';
import { viewEngine, type Engine } from './engine.ts';
import { fail, refuse } from './failures.ts';
import { boundedBody, ownOriginOnly, safeHeaders, tokenOnly, type Guarded } from './guards.ts';
import { gatherMetrics } from './metrics.ts';
import { openApiDocument } from './openapi.ts';
import { openAiRoutes } from './openai/routes.ts';
import { dashboardRoutes } from './dashboard-files.ts';
import { credentialOf, tokenFor } from '../../home/http-address.ts';

/** Every route, behind every guard. */
export function createApp(engine: Engine, fullToken: string): Hono<Guarded> {
  const app = new Hono<Guarded>();
  app.use(safeHeaders, ownOriginOnly, tokenOnly(fullToken), boundedBody);
  app.route('/', dashboardRoutes());
  app.route('/api', apiRoutes(engine));
  app.route('/v1', openAiRoutes(engine));
  for (const [path, name, inputOf] of surfagentRoutes)
    app.post(path, async ({ req, json, var: { scope } }) => {
      const input = inputOf(await bodyOf(req.raw));
      assertAbsolutePaths(commands[name], input);
      return json(await engine.execute(name, input, { signal: req.raw.signal, scope }));
    });

  app.post('/mcp', async (context) => {
    const [{ raw }, { scope }] = [context.req, context.var];
    const configuration = {
      ...engineConfiguration(),
      session: sessionOf(context),
      credential: credentialOf(scope, engine.services.paths),
    };
    return (await import('../../mcp/http.ts')).answerMcp(raw, await bodyOf(raw), configuration);
  });
  app.all('/mcp', (context) => {
    context.header('Allow', 'POST');
    return refuse(context, 405, 'MCP takes only POSTs here.', 'See: surf mcp config --http');
  });

  app.get('/openapi.json', (context) =>
    context.json(openApiDocument(engine.commandNames.map((name) => commands[name] as Command))),
  );

  app.get('/healthz', async (context) => {
    const { healthy } = await viewEngine(engine, context.req.raw.signal);
    if (healthy) return context.json({ healthy });
    return context.json({ healthy, error: failure('engine_unavailable', 'Jobs are not being taken.') }, 503);
  });

  app.get('/metrics', async (context) => {
    const registry = await gatherMetrics(engine, context.req.raw.signal);
    return context.body(await registry.metrics(), 200, { 'Content-Type': registry.contentType });
  });

  app.get('/queues', (context) => context.redirect(`/queues/${context.var.token}/`));
  for (const scope of scopes) {
    const path = `/queues/${tokenFor(scope, fullToken)}`;
    app.get(`${path}/*`, async ({ req }) => (await import('./board.ts')).serveBoard(engine, path, req.raw));
    app.all(`${path}/*`, (context) => refuse(context, 405, 'The queues are read-only.', 'See: surf cancel --help'));
  }

  app.notFound((context) => refuse(context, 404, 'There is no such route.', 'See: /openapi.json'));
  app.onError((error, context) => fail(context, failureOf(error)));
  return app;
}
