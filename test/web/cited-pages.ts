import { startWeb } from '../browser/web.ts';

const FILLER = '<p>Readers write to us every week, and we answer as many letters as there is room for here.</p>'.repeat(
  12,
);

export const article = (title: string, text: string): string =>
  `<title>${title}</title><article><h1>${title}</h1><p>${text}</p>${FILLER}</article>`;

/** A site on loopback with a page of each kind that a search finds or an answer cites. `asked` lists its requests. */
export async function startCitedPages() {
  const web = await startWeb();
  const asked: string[] = [];
  const serve = (path: string, body: string, status = 200, type = 'text/html; charset=utf-8'): string =>
    web.route(path, (request, response) => {
      asked.push(request.url!);
      response.writeHead(status, { 'content-type': type }).end(body);
    });
  return {
    ...web,
    asked,
    serve,
    guide: serve('/docs/app', article('Upgrading', 'In Next.js 15, migrating to the App Router takes 3 steps.')),
    oldGuide: serve('/docs/old', article('Upgrading', 'In Next.js 13, migrating to the App Router takes 9 steps.')),
    grant: serve('/grant', '<title>공고</title><p>서울시는 2026년 청년지원금을 월 50만 원 지급합니다.</p>'),
    app: serve(
      '/app',
      '<title>App</title><div id="root"></div><noscript>You need to enable JavaScript to run this app.</noscript><script src="/app.js"></script>',
    ),
    members: serve('/members', 'Sign in', 401),
    forbidden: serve('/forbidden', 'No', 403),
    gone: serve('/gone', 'Gone', 404),
  };
}

export type CitedPages = Awaited<ReturnType<typeof startCitedPages>>;
