import type { Conditions } from './conditions.ts';

const style = `
body { margin: 0; font: 15px/1.5 system-ui; display: flex; height: 100vh }
nav { width: 200px; flex: none; overflow: hidden; background: #f4f4f4 } nav a { display: block; white-space: nowrap }
main { flex: 1; min-width: 0; display: flex; flex-direction: column } [hidden], .hidden { display: none !important }
.thread { flex: 1; overflow: auto; padding: 16px } .whitespace-pre-wrap { white-space: pre-wrap }
.folded { max-height: 120px; overflow: hidden } .sr-only, .cdk-visually-hidden, .ql-clipboard { position: absolute; clip-path: inset(50%) }
form, .composer { display: flex; gap: 8px; margin: 16px; padding: 8px; border: 1px solid #ccc; align-items: end }
.ProseMirror { flex: 1; max-height: 200px; overflow: auto; white-space: pre-wrap; outline: none } .ProseMirror p { margin: 0 }
button { min-width: 32px; min-height: 32px } .backdrop { position: fixed; inset: 0; background: #0008; display: grid; place-items: center }
#login, #challenge-form { margin: auto; padding: 24px 48px 40px; flex-direction: column; align-items: stretch; border-radius: 12px }
[data-sim=editor] { flex: 1; min-width: 0 } textarea { width: 100% } fieldset { min-width: 0 }
[data-sim=editor] [contenteditable] { max-height: 200px; overflow: auto; white-space: pre-wrap } [data-sim=editor] p { margin: 0 }
[data-sim=menu] [role=menu] { position: relative; background: #fff } [data-sim=thread] { position: relative }
[role=dialog] { background: #fff; padding: 24px; max-width: 400px }`;

const page = (title: string, body: string, language = 'en'): string =>
  `<!doctype html><html lang="${language}"><head><meta charset="utf-8"><title>${title}</title><link rel="icon" href="data:,"><style>${style}</style></head><body>${body}</body></html>`;

/** The app's document. It has Cloudflare's challenge script, as healthy real pages do. */
export const appDocument = (title: string, boot: { conditions: Conditions }): string =>
  page(
    title,
    `<script id="boot" type="application/json">${JSON.stringify(boot).replaceAll('<', '\\u003c')}</script>
     <script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js" async></script><script src="/cdn/assets/app.js"></script>`,
    boot.conditions.language,
  );

/** A form that a person submits to get through to the app. */
const gate = (id: string, home: string, content: string): string =>
  `<form id="${id}" method="post" action="/auth/pass?home=${home}">${content}</form>`;

export const loginDocument = (home: string): string =>
  page(
    'Log in',
    gate(
      'login',
      home,
      '<h1>Welcome back</h1><p>someone@example.com</p><input type="password" value="correct-horse-9"><button>Continue</button>',
    ),
  );

export const challengeDocument = (home: string): string =>
  page('Just a moment...', gate('challenge-form', home, '<p>Verify you are human</p><button>Verify</button>'));

export const blockedDocument = page(
  'ChatGPT',
  '<p>Suspicious activity detected. Please secure your account to regain access.</p>',
);
