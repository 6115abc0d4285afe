import { createHash } from 'node:crypto';
import type { Context } from 'hono';
import { html, raw } from 'hono/html';
import type { HtmlEscapedString } from 'hono/utils/html';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** The page's style is inline, since a request for a file would be refused too. */
const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; background: light-dark(#f5f6f8, #0c0f14) }
main { box-sizing: border-box; max-width: 480px; margin: 18vh auto 0; padding: 24px 28px; border: 1px solid #8884;
  border-radius: 14px; background: light-dark(#fff, #14181f) }
h1 { margin: 0; font-size: 20px }
code { display: block; padding: 8px 12px; border-radius: 7px; background: #8882; user-select: all }`;

/** What a content security policy must list to allow that style and no other. */
export const REFUSAL_STYLE_SOURCE = `'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`;

/** A refusal as a page. A hint ends in a command or a path, after a colon. */
export function refusalPage(context: Context, status: ContentfulStatusCode, message: string, hint: string): Response {
  const [advice, command] = hint.split(': ');
  const page = html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>surf: ${message}</title>
        <link rel="icon" href="data:," />
        ${raw(`<style>${STYLE}</style>`)}
      </head>
      <body>
        <main>
          <h1>${message}</h1>
          <p>${advice}${command && ':'}</p>
          ${command && html`<code>${command}</code>`}
        </main>
      </body>
    </html>`;
  return context.html(page as HtmlEscapedString, status);
}
