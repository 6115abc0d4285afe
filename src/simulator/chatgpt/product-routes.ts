import { constants, type Http2ServerRequest, type Http2ServerResponse } from 'node:http2';
import { buffer, json } from 'node:stream/consumers';
import type { Backend } from '../backend.ts';
import { replyOf, RESEARCH_HOST } from '../conversation.ts';

const CONTENT = '/backend-api/estuary/content';

/** The inner frame of a research widget. It asks for its state, as the turn around it is not redrawn. */
const widget = `<!doctype html><main></main><script>
  const draw = async () => {
    const { status, report, isStarted } = await (await fetch('/state' + location.search)).json();
    const isPlan = status === 'planning' && !isStarted;
    const main = document.querySelector('main');
    if (main.id === (main.id = status + isPlan)) return;
    main.innerHTML = isPlan
      ? '<button>Edit</button><button>Cancel</button><button id="start">Start <span>59</span></button>'
      : status === 'completed' ? '<p>Research completed</p>' : '<p>Researching...</p><button>Stop research</button>';
    if (report) main.appendChild(document.createElement('article')).textContent = report;
    document.getElementById('start')?.addEventListener('click', () => fetch('/start' + location.search));
  };
  setInterval(draw, 150);
</script>`;

/** Serves files, images, research, projects and archiving. Returns false if the request is for none of them. */
export async function serveProduct(
  backend: Backend,
  request: Http2ServerRequest,
  response: Http2ServerResponse,
  token: string,
): Promise<boolean> {
  const { products, conversations, conditions, events } = backend;
  const { hostname, pathname, search, searchParams } = new URL(request.url, `https://${request.authority}`);
  const reply = (status: number, body: object | string): true => {
    const type = typeof body === 'string' ? 'text/html' : 'application/json';
    response
      .writeHead(status, { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-store' })
      .end(typeof body === 'string' ? body : JSON.stringify(body));
    return true;
  };

  function research(): true {
    const turnId = searchParams.get('turn')!;
    const turn = [...conversations.values()].flatMap(({ turns }) => turns).find(({ id }) => id === turnId);
    if (pathname === '/') return reply(200, `<iframe src="/widget${search}" width="500" height="300"></iframe>`);
    if (pathname === '/widget') return reply(200, widget);
    if (pathname === '/start') {
      products.plansStarted.push(turnId);
      events.emit('plan');
    }
    return reply(200, { ...(turn && replyOf(turn).research), isStarted: products.plansStarted.includes(turnId) });
  }

  async function content(name: string): Promise<true> {
    const product = products.offered.get(name);
    // The signed address is no use outside the page.
    if (request.headers['sec-fetch-site'] !== 'same-origin') return reply(403, {});
    if (!product) return reply(404, {});
    const { bytes, status, stalls } = product;
    const isDownload = request.headers['sec-fetch-dest'] !== 'image';
    if (isDownload) products.downloads.push(name);
    if (isDownload && status) return reply(status, { detail: 'File not found' });
    const stall = isDownload ? stalls?.shift() : undefined;
    const half = bytes.length >> 1;
    response.writeHead(200, { 'content-length': bytes.length, 'cache-control': 'no-store' });
    await new Promise((written) => response.write(bytes.subarray(0, half), written));
    if ((await stall) === 'cut') response.stream.close(constants.NGHTTP2_INTERNAL_ERROR);
    else response.end(bytes.subarray(half));
    return true;
  }

  function link(conversationId: string): true {
    const name = searchParams.get('sandbox_path')?.replace('/mnt/data/', '') ?? '';
    const isLinked = conversations
      .get(conversationId)
      ?.turns.some((turn) => replyOf(turn).messageId === searchParams.get('message_id'));
    if (!isLinked || !products.offered.has(name)) return reply(404, { detail: 'File not found' });
    const download_url = `https://chatgpt.com${CONTENT}?id=${encodeURIComponent(name)}&sig=secret-signature`;
    return reply(200, { status: 'success', download_url, file_name: name });
  }

  async function archive(conversationId: string): Promise<true> {
    const conversation = conversations.get(conversationId);
    const { is_archived } = (await json(request)) as { is_archived?: boolean };
    if (conversation) conversation.isArchived = is_archived;
    return reply(conversation ? 200 : 404, { success: !!conversation });
  }

  if (hostname === RESEARCH_HOST) return research();
  if (pathname === CONTENT) return content(searchParams.get('id')!);
  const [, project, isUpload] = /^\/backend-api\/gizmos\/([\w-]+)(\/files)?$/.exec(pathname) ?? [];
  const sources = (): { name: string; bytes: Buffer }[] => products.sources.get(project!) ?? [];
  if (isUpload) {
    const source = { name: searchParams.get('name')!, bytes: await buffer(request) };
    products.sources.set(project!, [...sources(), source]);
    return reply(200, {});
  }
  const [, conversationId, isLink] =
    /^\/backend-api\/conversation\/([\w-]+)(\/interpreter\/download)?$/.exec(pathname) ?? [];
  if (!project && !isLink && request.method !== 'PATCH') return false;
  if (request.headers.authorization !== `Bearer ${token}` || conditions.accountApi !== 'ok') return reply(401, {});
  if (!project) return isLink ? link(conversationId!) : archive(conversationId!);
  return reply(200, {
    gizmo: { id: project },
    files: sources().map(({ name, bytes }) => ({ name, size: bytes.length })),
  });
}
