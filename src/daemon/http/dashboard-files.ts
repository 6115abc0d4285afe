import { readFile } from 'node:fs/promises';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { distPath } from '../../home/paths.ts';
import type { Guarded } from './guards.ts';

const assets = {
  'dashboard.js': 'text/javascript',
  'dashboard.css': 'text/css',
  'highlight.js': 'text/javascript',
  'maths.js': 'text/javascript',
  'maths.css': 'text/css',
};

/** The dashboard's document and its files. */
export function dashboardRoutes(): Hono<Guarded> {
  const page = new Hono<Guarded>().get('/', (context) =>
    context.html(
      html`<!doctype html>
        <html lang="en" data-scope="${context.var.scope}">
          <head>
            <meta charset="utf-8" />
            <meta name="viewport" content="width=device-width, initial-scale=1" />
            <title>surf</title>
            <!-- Or the browser would ask for one, without the token. -->
            <link rel="icon" href="data:," />
            <link rel="stylesheet" href="/dashboard.css?token=${context.var.token}" />
            <script defer src="/dashboard.js?token=${context.var.token}"></script>
          </head>
          <body>
            <div id="root"></div>
          </body>
        </html>`,
    ),
  );
  for (const [file, type] of Object.entries(assets)) {
    page.get(`/${file}`, async (context) =>
      context.body(await readFile(distPath(file), 'utf8'), 200, { 'Content-Type': `${type}; charset=utf-8` }),
    );
  }
  return page;
}
