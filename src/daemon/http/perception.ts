import { Hono } from 'hono';
import { fromSurfagent } from '../../contract/page/surfagent.ts';
import { bodyOf } from './api.ts';
import type { Engine } from './engine.ts';

/** SurfAgent's two routes, with its names for the fields. A picture comes in the reply. */
export function perceptionRoutes(engine: Engine): Hono {
  const routes = new Hono();
  for (const name of ['perceive', 'annotate']) {
    routes.post(`/${name}`, async ({ req, json }) => {
      const { tabId, since, maxAnnotations, annotate } = await bodyOf(req.raw);
      const input = { ...fromSurfagent({ tabId, since, maxAnnotations, annotate }), save: false };
      return json(await engine.execute(name, input, { signal: req.raw.signal }));
    });
  }
  return routes;
}
