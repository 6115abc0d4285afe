import { describe, expect, vi } from 'vitest';
import { SurfError } from '../../src/base/errors.ts';
import { fetchPage, fetchPages, type FetchOptions } from '../../src/web/fetch/index.ts';
import { article, browser, html, json, PROSE, redirect, SHELL, test, typed } from './fetch-site.ts';

const URL = 'https://site.example/';
const read = (options: FetchOptions = {}, url = URL) => fetchPage(url, { trace: true, ...options });
const sourcesOf = ({ attempts }: { attempts: { source: string }[] }) => attempts.map(({ source }) => source);
const EVERY_RUNG = { allow_archive: true, allow_third_party_reader: true, browser_session: 'user' } as const;
const TRACKER = '<script src="/analytics.js"></script>';
const LOGIN = '<title>Sign in</title><form><input name=user><input type=password><button>Go</button></form>';
const CHECK = '<title>Just a moment...</title><script src="/cdn-cgi/challenge-platform/h/b/orchestrate"></script>';

describe('a page that needs no browser', () => {
  test.for(
    Object.entries({
      article: article(),
      'one line': '<p>Closed today.</p>',
      'one heading, with a tracker': `<title>It works</title><h1>It works</h1>${TRACKER}`,
      'short, with a tracker': `<title>Hours</title><h1>Hours</h1><p>We open at nine.</p>${TRACKER}`,
      'short, with Sign in in its menu':
        '<nav><a href="/login">Sign in</a> <a href="/s">Subscribe</a></nav><p>We open at nine.</p>',
      'short, with a login box': `<title>Hours</title><header><form><input type=password></form></header><p>${PROSE}</p>`,
      'short, with a noscript': `<noscript>Please enable JavaScript.</noscript><p>${PROSE}</p>${TRACKER}`,
      'short, with an empty slot for an ad': `<h1>Hours</h1><p>We open at nine.</p><div id="ad-slot"></div>${TRACKER}`,
      'a form with Turnstile': `<h1>Write to us</h1><p>${PROSE}</p><form><div class="cf-turnstile"></div></form>`,
      'about CAPTCHAs': `<h1>On the CAPTCHA</h1><p>A CAPTCHA is a puzzle that Akamai and others sell. ${PROSE}</p>`,
      'a long one that quotes a check': article(
        '',
        '<p>It said: verify you are human. Subscribe to continue reading.</p>',
      ),
      'short, about an error': '<title>Fixing 404 Not Found in nginx</title><p>Check the root directive.</p>',
      'a manual of an error': `<title>404 Not Found - HTTP</title><h1>404 Not Found</h1><p>${PROSE.repeat(9)}</p>`,
      'a slow refresh': '<meta http-equiv="refresh" content="600; url=/out"><p>Closed today.</p>',
      'a refresh in a noscript': '<noscript><meta http-equiv="refresh" content="0; url=/out"></noscript><p>Closed.</p>',
    }),
  )('%s', async ([, body], { site }) => {
    site.serve({ '/': html(body, 200, { server: 'cloudflare', 'cf-ray': '1' }) });
    const page = await read({ render: browser() });
    expect(page).toMatchObject({ ok: true, source: 'fetch', chromeUsed: false, warnings: [] });
    expect(site.requests).toHaveLength(1);
  });
});

describe('a page that its scripts draw', () => {
  test.for(
    Object.entries({
      empty: SHELL,
      'a notice': `<title>App</title><p>You need to enable JavaScript to run this app.</p>${TRACKER}`,
      'a spinner': `<h1>Shop</h1><div id="x">Loading…</div>${TRACKER}`,
      'a heading': `<title>Shop</title><h1>Shop</h1><div id="list"></div>${TRACKER}`,
      'a menu and a footer': `<nav><a href="/a">Home</a></nav><main></main><footer>${PROSE}</footer>${TRACKER}`,
      "with Cloudflare's usual script": `${SHELL}<script src="/cdn-cgi/challenge-platform/scripts/jsd/main.js"></script>`,
    }),
  )('%s goes to the isolated browser', async ([, body], { site }) => {
    site.serve({ '/': html(body) });
    const page = await read({ render: browser() });
    expect(page).toMatchObject({ verdict: 'strong_ok', source: 'browser', chromeUsed: true, safetyFlags: [] });
    expect(page.attempts[0]!.reason).toMatch(/scripts/);
  });

  test('without a browser, it fails and says why', async ({ site }) => {
    site.serve({ '/': html(SHELL) });
    const missing = vi.fn().mockRejectedValue(new SurfError('browser_missing', 'None.'));
    const failed = { ok: false, verdict: 'browser_required', chromeRequired: true, chromeUsed: false };
    expect(await read({ browser: 'never', render: missing })).toMatchObject({
      ...failed,
      error: { code: 'browser_required' },
    });
    expect(await read({ render: missing })).toMatchObject({ ...failed, error: { code: 'browser_missing' } });
  });

  test('if it draws nothing, the prose of its JSON calls is given, and never the JSON', async ({ site }) => {
    site.serve({ '/': html(SHELL) });
    const jsonCalls = [
      { url: `${URL}consent`, body: JSON.stringify({ text: 'We value your privacy, and so on and on. '.repeat(50) }) },
      {
        url: `${URL}api/post`,
        body: JSON.stringify({ id: 'f'.repeat(99), post: { body: `<p>${PROSE.repeat(3)}</p>` } }),
      },
    ];
    const page = await read({ render: browser({ isolated: { html: SHELL, jsonCalls } }) });
    expect(page).toMatchObject({ source: 'network_api', content: `# App\n\n${PROSE.repeat(3).trim()}` });
    expect(await read({ render: browser({ isolated: { jsonCalls } }) })).toMatchObject({ source: 'browser' });
  });

  test('a selector that only the drawn page matches is found there', async ({ site }) => {
    site.serve({ '/': html(SHELL), '/static': html(article()) });
    const render = browser();
    expect(await read({ render, selector: 'h1' })).toMatchObject({ content: '# Tides of the coast' });
    expect((await read({ render, selector: '#no' }, `${URL}static`)).error?.code).toBe('selector_unmatched');
    expect(render).toHaveBeenCalledOnce();
  });
});

describe('what stands in the way is named', () => {
  test.for([
    ['cloudflare_managed_challenge', 403, CHECK, {}],
    ['cloudflare_managed_challenge', 503, CHECK, {}],
    ['cloudflare_managed_challenge', 200, CHECK, {}],
    ['cloudflare_turnstile', 403, '<div class="cf-turnstile"></div>', {}],
    ['akamai_bot_manager', 403, 'Access Denied', { 'set-cookie': ['a=1', '_abck=1'] }],
    ['datadome', 403, '', { 'set-cookie': 'datadome=1' }],
    ['perimeterx', 403, '<div id="px-captcha"></div>', {}],
    ['incapsula', 200, '<html><iframe>Request unsuccessful. Incapsula incident ID: 1</iframe>', {}],
    ['aws_waf', 202, '', { 'x-amzn-waf-action': 'challenge' }],
    [undefined, 200, `<title>Making sure you're not a bot!</title><p>${PROSE.repeat(12)}</p>`, {}],
    [undefined, 200, "<p>Sorry, we just need to make sure you're not a robot.</p>", {}],
    [undefined, 200, '<p>Please verify you are human.</p>', {}],
  ] as const)('%s at %i is handed to the person', async ([waf, status, body, headers], { site }) => {
    site.serve({ '/': html(body, status, headers) });
    const page = await read({ render: browser() });
    expect(page).toMatchObject({ ok: false, verdict: 'challenge', content: '', chromeUsed: false });
    expect([page.waf, page.error?.hint]).toEqual([waf, expect.stringContaining('--browser-session interactive')]);
  });

  test.for([
    ['auth_required', 'page_login', html('', 401)],
    ['auth_required', 'page_login', html(LOGIN)],
    ['auth_required', 'page_login', redirect('/login?next=/')],
    ['paywall', 'paywall', html('', 402)],
    ['paywall', 'paywall', html(`<h1>Tides</h1><p>${PROSE}</p><p>Subscribe to continue reading.</p>`)],
    ['blocked', 'page_not_found', html(article(), 404, { server: 'cloudflare' })],
    ['blocked', 'page_not_found', html(SHELL, 410)],
    ['blocked', 'page_error', html(article(), 500)],
    ['blocked', 'page_not_found', html('<title>Page not found | Shop</title><p>Try a search.</p>')],
    ['blocked', 'page_not_found', html('<title>Shop</title><h1>Oops! That page can’t be found.</h1>')],
    ['blocked', 'page_error', html('<h1>503 Service Unavailable</h1><p>Try later.</p>')],
    [
      'auth_required',
      'page_login',
      html(`<h1>Welcome back</h1><input type=password><p>Forgot your password? ${PROSE}`),
    ],
    ['blocked', 'no_content', html('')],
    ['blocked', 'unsupported_content', typed('video/mp4', 'x')],
  ] as const)('%s, as %s (%#)', async ([verdict, code, route], { site }) => {
    site.serve({ '/': route, '/login?next=/': html(SHELL) });
    const page = await read({ render: browser() });
    expect(page).toMatchObject({ ok: false, verdict, error: { code }, content: '', chromeUsed: false });
  });

  test("a plain 403 behind Cloudflare is no bot check, and a browser's answer counts", async ({ site }) => {
    site.serve({ '/': html('Forbidden', 403, { server: 'cloudflare' }) });
    expect(await read()).toMatchObject({ verdict: 'blocked', status: 403 });
    expect(await read({ render: browser() })).toMatchObject({ ok: true, source: 'browser' });
  });

  test('a page that only wraps frames names them', async ({ site }) => {
    site.serve({
      '/': html('<frameset><frame src="a"><frame src="b"></frameset>'),
      '/inline': html('<h1>Report</h1><iframe src="a"></iframe><iframe src="pixel" height="0"></iframe>'),
    });
    expect((await read()).error?.hint).toContain(`${URL}a ${URL}b`);
    expect((await read({}, `${URL}inline`)).warnings).toEqual([expect.stringMatching(/frames.*example\/a$/)]);
  });

  test('a refusal that answers 200 is no content, unless it is selected', async ({ site }) => {
    site.serve({ '/': html('<title>Request Rejected</title>Your support ID is: 1') });
    expect(await read()).toMatchObject({ ok: false, error: { code: 'page_error' } });
    expect(await read({ render: browser() })).toMatchObject({ ok: true, source: 'browser' });
    expect(await read({ selector: 'body' })).toMatchObject({ content: 'Your support ID is: 1' });
  });

  test.for([
    article('', '<p>This post is for paid subscribers</p>'),
    `<script type="application/ld+json">{"isAccessibleForFree": "False"}</script><p>${PROSE.repeat(5)}</p>`,
  ])("the start of a subscribers' article is called a part (%#)", async (body, { site }) => {
    site.serve({ '/': html(body) });
    const render = browser({ user: { html: body } });
    expect(await read({ render })).toMatchObject({
      verdict: 'weak_ok',
      content: expect.stringContaining(PROSE),
      warnings: [expect.stringContaining('only its start')],
    });
    expect(sourcesOf(await read({ render, browser_session: 'user' }))).toEqual(['fetch', 'browser_user']);
  });

  test("a wall goes to the user's browser or to a person, if that was asked for", async ({ site }) => {
    site.serve({ '/': html(CHECK, 403) });
    const render = browser({ interactive: { humanActed: true } });
    const user = await read({ render, browser_session: 'existing' });
    expect([sourcesOf(user), user.safetyFlags]).toEqual([['fetch', 'browser_user'], ['user_session_used']]);
    const person = await read({ render, browser_session: 'interactive' });
    expect([person.source, person.safetyFlags]).toEqual([
      'human_resolved',
      ['user_session_used', 'human_action_taken'],
    ]);
  });

  test.for([
    ['rate_limited', html(CHECK, 429, { 'retry-after': '3600' })],
    ['private_network', redirect('http://intranet.example/')],
    ['private_network', html('<meta http-equiv="refresh" content="0;url=http://intranet.example/">')],
    ['response_too_large', html(article())],
  ] as const)('no other rung gets round %s (%#)', async ([code, route], { site }) => {
    site.serve({ '/': route });
    const page = await read({ ...EVERY_RUNG, render: browser(), max_bytes: 1000 });
    expect([page.error?.code, sourcesOf(page), site.asked()]).toEqual([code, ['fetch'], ['site.example/']]);
  });

  test("the user's browser does not follow the guard's refusal in the isolated one", async ({ site }) => {
    site.serve({ '/': html(SHELL) });
    const render = vi.fn().mockRejectedValue(new SurfError('private_network', 'Private.'));
    expect(sourcesOf(await read({ render, browser_session: 'user' }))).toEqual(['fetch', 'browser']);
  });

  test('flags that contradict each other are refused', async () => {
    await expect(read({ no_browser: true, identity: 'chrome' })).rejects.toMatchObject({ code: 'bad_usage' });
  });
});

describe('what a page supplies', () => {
  const MARKDOWN = `# Tides\n\n${PROSE.repeat(30)}`;
  const offering = (href: string) => html(article(`<link rel="alternate" type="text/markdown" href="${href}">`));

  test('Markdown is negotiated, unless HTML is wanted', async ({ site }) => {
    site.serve({
      '/': (response, asked) =>
        (asked.headers.accept!.startsWith('text/markdown') ? typed('text/markdown', MARKDOWN) : html(article()))(
          response,
          asked,
        ),
    });
    expect((await read()).content).toBe(MARKDOWN);
    expect((await read({ format: 'html' })).kind).toBe('page');
  });

  test('its own Markdown is taken, but not a stub or another page', async ({ site }) => {
    site.serve({
      '/a.md': typed('text/plain', MARKDOWN),
      '/stub.md': typed('text/markdown', '# Tides'),
      '/app.md': html(article()),
    });
    site.serve({ '/': offering('/a.md') });
    expect(await read()).toMatchObject({ content: MARKDOWN, finalUrl: URL, title: 'Tides of the coast' });
    site.serve({
      '/': html(article(), 200, { link: '</s.css>; rel=preload, </a.md>; rel="alternate"; type="text/markdown"' }),
    });
    expect((await read()).content).toBe(MARKDOWN);
    for (const href of ['/stub.md', '/app.md', '/missing.md', '/llms.txt']) {
      site.serve({ '/': offering(href) });
      expect(await read()).toMatchObject({ ok: true, source: 'fetch' });
    }
  });

  test('an address on another host never gets the leave to be private', async ({ site }) => {
    site.serve({
      '/': offering('http://intranet.example/a.md'),
      '/away': html('<meta http-equiv=refresh content="0; URL=\'http://intranet.example/\'">'),
    });
    expect(await read({ allow_private: true })).toMatchObject({ ok: true, source: 'fetch' });
    expect((await read({ allow_private: true }, `${URL}away`)).error?.code).toBe('private_network');
    expect(site.asked()).toEqual(['site.example/', 'site.example/away']);
  });

  test('a refresh is followed', async ({ site }) => {
    site.serve({
      '/': html('<meta content="0;url=/b?x=1&amp;y=2" http-equiv="Refresh">Moved'),
      '/b?x=1&y=2': html(article()),
    });
    expect(await read()).toMatchObject({ ok: true, finalUrl: `${URL}b?x=1&y=2` });
    for (const route of [
      html('<meta http-equiv=refresh content=0;url=/b>Moved'),
      html('Moved', 200, { refresh: '0;url=/b' }),
    ]) {
      site.serve({ '/': route, '/b': html(article()) });
      expect(await read()).toMatchObject({ ok: true, finalUrl: `${URL}b` });
    }
  });
});

describe('third parties', () => {
  const copy = (notes = '') =>
    typed('text/plain', `Title: Tides\n\nURL Source: ${URL}\n${notes}\nMarkdown Content:\n${PROSE}`);

  test("the reader's copy is taken, unless it is of an error", async ({ site }) => {
    site.serve({ '/': html(SHELL), [`r.jina.ai/${URL}`]: copy() });
    expect(await read()).toMatchObject({ ok: false });
    const allowed = { allow_third_party_reader: true };
    expect(await read(allowed)).toMatchObject({ source: 'third_party_reader', title: 'Tides', content: PROSE });
    site.serve({ [`r.jina.ai/${URL}`]: copy('\nWarning: Target URL returned error 403: Forbidden\n') });
    expect(await read(allowed)).toMatchObject({ ok: false });
  });

  test("the archive's copy of a site that has gone says its date", async ({ site }) => {
    const index =
      'web.archive.org/cdx/search/cdx?url=https%3A%2F%2Fgone.example%2F&output=json&filter=statuscode%3A200&limit=-1';
    site.serve({
      [index]: json([
        ['urlkey', 'timestamp'],
        ['example,gone)/', '20200102030405'],
      ]),
      'web.archive.org/web/20200102030405id_/https://gone.example/': html(article()),
    });
    const page = await read({ allow_archive: true }, 'gone.example#part');
    expect(page).toMatchObject({ ok: true, source: 'archive', warnings: [expect.stringContaining('2020-01-02')] });
  });

  test.for([
    [`${URL}?access_token=abc123`, 'sensitive_query'],
    [`${URL}?X-Amz-Signature=9f8e7d`, 'sensitive_query'],
    ['http://intranet.example/', 'private_network'],
    ['http://gone.example/', 'private_network'],
    ['http://wiki.corp/', 'private_network'],
  ])('are never told of %s', async ([url, code], { site }) => {
    site.serve({
      '/': html('', 500),
      '/?access_token=abc123': html('', 500),
      '/?X-Amz-Signature=9f8e7d': html('', 500),
    });
    const page = await read({ ...EVERY_RUNG, allow_private: true }, url);
    expect(page.warnings).toEqual([expect.stringContaining(code!), expect.stringContaining(code!)]);
    expect(site.asked().join()).not.toMatch(/jina|archive/);
  });
});

describe('several addresses', () => {
  test('go side by side, four to a host, and come back in order', async ({ site }) => {
    const urls = ['a', 'b'].flatMap((host) => [0, 1, 2, 3, 4, 5].map((n) => `https://${host}.example/${n}`));
    const held: (() => void)[] = [];
    let firstWave: string[] = [];
    for (const url of urls) {
      site.serve({
        [url.slice(8)]: (response, asked) => {
          held.unshift(() => html(`<p>${url}</p>`)(response, asked));
          if (site.requests.length === 8) firstWave = site.asked().toSorted();
          if (site.requests.length >= 8) for (const answer of held.splice(0)) answer();
        },
      });
    }
    const progress = vi.fn();
    const pages = await fetchPages([...urls, 'no address', `${URL}missing`], { format: 'text' }, progress);
    expect(pages.map((page) => page.error?.code ?? page.content)).toEqual([...urls, 'invalid_url', 'page_not_found']);
    expect(firstWave.join()).not.toMatch(/[45]/);
    expect(progress).toHaveBeenLastCalledWith(expect.objectContaining({ done: 14, total: 14 }));
  });

  test('a host that asks for a long wait is asked no more, and others are not held', async ({ site }) => {
    site.serve({ 'busy.example/': html('', 429, { 'retry-after': '3600' }), '/': html(article()) });
    const pages = await fetchPages([...Array<string>(20).fill('busy.example'), URL]);
    expect(pages.map(({ status }) => status)).toEqual([...Array<number>(20).fill(429), 200]);
    expect(site.requests.length).toBeLessThanOrEqual(5);
  });

  test('at a deadline, what is still unread fails', async ({ site }) => {
    site.serve({ '/': () => {} });
    expect(await fetchPages([URL], { deadline: Date.now() + 50 })).toMatchObject([
      { error: { code: 'fetch_timeout' } },
    ]);
  });
});
