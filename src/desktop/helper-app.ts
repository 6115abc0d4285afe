import { Hono, type Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { z } from 'zod';
import { isToken, whyForeign } from '../base/loopback-guards.ts';
import type { KdeSpaces } from '../contract/tabs/kde.ts';
import { moveLocalWindow, readLocalSpaces } from './kde.ts';
import { annotateTabs, withoutTitles } from './match-windows.ts';

const MAX_BODY_BYTES = 4 * 1024 * 1024;
const MAX_TABS = 5000;

const tabList = z
  .array(
    z.looseObject({
      title: z.string().optional(),
      windowId: z.union([z.number(), z.string()]).nullish(),
      profile: z.string().optional(),
      active: z.boolean().nullish(),
    }),
  )
  .max(MAX_TABS);
const tabsBody = z.union([tabList, z.object({ tabs: tabList }).transform(({ tabs }) => tabs)]);
const moveBody = z.object({ x11_window_id: z.string().regex(/^0x[\da-f]{1,16}$/), desktop_index: z.int().min(0) });

const refuse = (context: Context, status: ContentfulStatusCode, error: string): Response =>
  context.json({ schema: 'surf.kde_helper_error.v1', error }, status);

const bodyOf = async <Body>(context: Context, schema: z.ZodType<Body>): Promise<Body | undefined> =>
  schema.safeParse(await context.req.json().catch(() => undefined)).data;

/**
 * The routes of `kde.helper`. Window titles are private, so all but `/health` are under the token. It is a part of the
 * path, since the original tool's clients take an address and add a route to it, and send no header of ours.
 */
export function createHelperApp(token: string, hidesTitles: () => Promise<boolean>): Hono {
  async function spaces(knownTitle?: string): Promise<KdeSpaces> {
    const found: KdeSpaces = { ...(await readLocalSpaces()), source: 'helper', helper_available: true };
    return (await hidesTitles()) ? withoutTitles(found, knownTitle) : found;
  }

  const app = new Hono();
  app.use(async (context, next) => {
    const why = whyForeign(context.req.header('host'), context.req.header('origin'));
    return why ? refuse(context, 403, why) : next();
  });
  const health = (context: Context): Response => context.json({ schema: 'surf.kde_helper.v1', ok: true });
  app.get('/health', health);
  app.use(async (context, next) =>
    isToken(context.req.path.split('/')[1], token)
      ? next()
      : refuse(context, 401, 'The token is missing or wrong. Use the whole address in the file kde-helper-url.'),
  );
  app.use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (context) => refuse(context, 413, 'The body is over 4 MB.') }));

  app.get('/:token/health', health);
  app.get('/:token/spaces', async (context) => context.json(await spaces(context.req.query('title'))));
  app.get('/:token/windows', async (context) => {
    const kde = await spaces();
    return context.json({ schema: 'surf.kde_windows.v1', source: kde.source, windows: kde.windows, kde });
  });
  app.post('/:token/annotate-tabs', async (context) => {
    const tabs = await bodyOf(context, tabsBody);
    if (!tabs) return refuse(context, 400, `Expected a JSON list of up to ${MAX_TABS} tabs, or {"tabs": […]}.`);
    return context.json(annotateTabs(tabs, await spaces()));
  });
  app.post('/:token/move-window', async (context) => {
    const move = await bodyOf(context, moveBody);
    if (!move) return refuse(context, 400, 'Expected JSON with x11_window_id and desktop_index.');
    await moveLocalWindow(move.x11_window_id, move.desktop_index);
    return context.json(move);
  });
  app.notFound((context) => refuse(context, 404, 'not_found'));
  app.onError((error, context) => refuse(context, 500, error.message));
  return app;
}
