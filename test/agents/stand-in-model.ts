import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

/** What a client showed its model of one tool's reply. */
interface Shown {
  text: string;
  images: number;
}

/** `isOwn` is for a tool of the client itself, whose name has no MCP server's prefix. */
type ToolUse = { name: string; input: object; isOwn?: boolean };
/** Chooses the next call from the replies so far. With none, the model ends its turn. */
export type Plan = (shown: Shown[]) => ToolUse | undefined;

/** One model's API: where a request has the tools' replies, and the events that answer it. */
interface Api {
  repliesIn(request: any): unknown[];
  events(use: ToolUse | undefined, id: string, request: unknown): object[];
}

/** A call as Codex takes it: as a function or, from a model that is offered `exec`, as a script. */
function codexCall({ name, input }: ToolUse, request: unknown): object {
  if (!JSON.stringify(request).includes('"name":"exec"'))
    return { type: 'function_call', namespace: 'mcp__surf', name, arguments: JSON.stringify(input) };
  const script = `const reply = await tools.mcp__surf__${name}(${JSON.stringify(input)});
    const picture = reply.content.find(({ type }) => type === 'image');
    picture ? image(picture) : text(reply);`;
  return { type: 'custom_tool_call', name: 'exec', input: `// @exec: {"yield_time_ms": 300000}\n${script}` };
}

const openAi: Api = {
  repliesIn: ({ input }) =>
    input.filter(({ type }: any) => type?.endsWith('_call_output')).map((one: any) => one.output),
  events(use, id, request) {
    const item = use
      ? { ...codexCall(use, request), call_id: id }
      : { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] };
    return [
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  },
};

const anthropic: Api = {
  repliesIn: ({ messages }) =>
    messages
      .flatMap(({ content }: any) => content)
      .filter(({ type }: any) => type === 'tool_result')
      .map(({ content }: any) => content),
  events(use, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta] = use
      ? [
          { type: 'tool_use', id, name: use.isOwn ? use.name : `mcp__surf__${use.name}`, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(use.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: 'Done.' },
        ];
    return [
      { type: 'message_start', message: { id, type: 'message', role: 'assistant', content: [], usage } },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: use ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

function shownOf(reply: unknown): Shown {
  const blocks = typeof reply === 'string' ? [{ text: reply }] : (reply as { type?: string; text?: string }[]);
  const images = blocks.filter((block) => 'type' in block && block.type?.includes('image')).length;
  return { text: blocks.flatMap(({ text }) => text ?? []).join('\n'), images };
}

/** A model on loopback that follows a plan. As the clients' proxy too, it refuses every other request. */
export async function startModel(plan: Plan) {
  const model = { url: '', shown: [] as Shown[], firstRequest: '' };

  function answer(api: Api, request: unknown, response: ServerResponse): void {
    model.firstRequest ||= JSON.stringify(request);
    model.shown = api.repliesIn(request).map(shownOf);
    response.writeHead(200, { 'Content-Type': 'text/event-stream' });
    for (const event of api.events(plan(model.shown), `call_${model.shown.length}`, request))
      response.write(`event: ${(event as { type: string }).type}\ndata: ${JSON.stringify(event)}\n\n`);
    response.end();
  }

  const server = createServer((request, response) => {
    const api = { '/v1/responses': openAi, '/v1/messages': anthropic }[request.url!.split('?')[0]!];
    if (api && request.method === 'POST') void json(request).then((body) => answer(api, body, response));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return Object.assign(model, { [Symbol.dispose]: () => server.close().closeAllConnections() });
}
