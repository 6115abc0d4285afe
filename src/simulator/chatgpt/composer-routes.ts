import type { Http2ServerRequest, Http2ServerResponse } from 'node:http2';
import { json } from 'node:stream/consumers';
import type { Backend } from '../backend.ts';
import type { Selected } from '../model-offers.ts';

type Body = Selected & { at: number; file_name: string; mime_type: string; file_id: string };

/** The composer's paths. The `novel` wire has others, and says in other words that a file is ready. */
export const COMPOSER_ROUTES =
  /^\/backend-api\/(?:(?:files|v9\/things)(\/process_upload_stream|\/digest)?|raw\/(.+)|(settings\/last_used_model_config))$/;

/** Serves what the page asks for before a send: uploads, and the account's choice of model. */
export async function composerRoute(
  backend: Backend,
  pathname: string,
  request: Http2ServerRequest,
  response: Http2ServerResponse,
): Promise<void> {
  const [, processing, rawId, setting] = COMPOSER_ROUTES.exec(pathname)!;
  const reply = (body: object): void =>
    void response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  if (rawId) return reply(await backend.uploads.receive(rawId, request).then(() => ({})));
  const body = (await json(request)) as Body;
  if (setting) {
    // Requests may overtake each other, so the page's own time decides which choice is the last.
    if (body.at >= backend.selectedAt) backend.conditions.selected = { model: body.model, tier: body.tier };
    backend.selectedAt = Math.max(backend.selectedAt, body.at);
    return reply({});
  }
  if (!processing) {
    const { id, name } = backend.uploads.begin(body.file_name, body.mime_type);
    return reply({ file_id: id, file_name: name, upload_url: `/backend-api/raw/${id}` });
  }
  const isReady = await backend.uploads.process(body.file_id);
  if (processing === '/digest') return reply({ isReady });
  reply({ isReady, file_id: body.file_id, event: `file.processing.${isReady ? 'file_ready' : 'error'}` });
}
