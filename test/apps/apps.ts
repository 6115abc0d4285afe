import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { get } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { lookup } from 'mrmime';
import { install, type Packages } from './install.ts';
import { COMPLETIONS_PATH, MockModel } from './model.ts';
import { addressOf, serve, serveProgram, type Server } from './servers.ts';

interface Launch {
  /** The folder that has the app's packages. */
  installed: string;
  /** An empty folder that is removed afterwards. */
  home: string;
  model: MockModel;
  /** Has a server stopped with the app. */
  keep: (server: Server) => Server;
}

interface App extends Packages {
  start(launch: Launch): Promise<Server>;
}

const sourceOf = (name: string): string => join(import.meta.dirname, 'sources', name);

const PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Chat</title>
<link rel="stylesheet" href="/app.css"><body style="margin: 0"><div id="root" style="height: 100vh"></div>
<script src="/app.js"></script></html>`;

/** Bundles a source with the installed packages, and serves it beside the model. */
async function serveBundle(source: string, { installed, home, model }: Launch): Promise<Server> {
  const { outputFiles } = await build({
    // As stdin, so that its imports are not looked up in this checkout.
    stdin: { contents: readFileSync(sourceOf(source), 'utf8'), resolveDir: installed, loader: 'jsx' },
    outfile: join(home, 'app.js'),
    loader: { '.woff2': 'file', '.woff': 'file', '.ttf': 'file' },
    jsx: 'automatic',
    bundle: true,
    minify: true,
    write: false,
  });
  return serve((request, response) => {
    if (request.url === COMPLETIONS_PATH) return model.handle(request, response);
    if (request.url === '/') return void response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
    const file = outputFiles.find(({ path }) => path === join(home, request.url!));
    if (file) response.writeHead(200, { 'content-type': lookup(file.path) }).end(file.contents);
    else response.writeHead(404).end();
  });
}

/** Runs a Python app, whose server calls the model. */
async function servePython(args: (port: string) => string[], { installed, home, model, keep }: Launch) {
  const MODEL_URL = new URL(COMPLETIONS_PATH, addressOf(keep(await serve(model.handle)))).href;
  const env = { MODEL_URL, PYTHONDONTWRITEBYTECODE: '1', GRADIO_ANALYTICS_ENABLED: 'False', HF_HUB_OFFLINE: '1' };
  return serveProgram({ file: join(installed, 'bin/python'), args, home, env });
}

/** What a llama-server that has loaded one model tells its page. */
const LLAMA_REPLIES: Record<string, object> = {
  '/props': {
    role: 'model',
    model_alias: 'mock',
    model_path: 'mock.gguf',
    total_slots: 4,
    modalities: { vision: false, audio: false },
    default_generation_settings: { n_ctx: 8192, params: {} },
  },
  '/v1/models': { object: 'list', data: [{ id: 'mock', object: 'model', owned_by: 'llamacpp' }] },
};

/** Serves the page of a llama-server that has no model, and answers the page's calls about the model in its place. */
async function serveLlamaPage({ installed, home, model, keep }: Launch): Promise<Server> {
  const args = (port: string): string[] => ['--host', '127.0.0.1', '--port', port, '--offline'];
  const { port } = keep(await serveProgram({ file: join(installed, 'bin/llama-server'), args, home }));
  return serve((request, response) => {
    const path = request.url!.split('?')[0]!;
    if (path === COMPLETIONS_PATH) return model.handle(request, response);
    if (path in LLAMA_REPLIES)
      return void response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify(LLAMA_REPLIES[path]));
    get({ host: '127.0.0.1', port, path: request.url, agent: false }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode!, { ...reply.headers, connection: 'keep-alive' })),
    ).on('error', () => response.destroy());
  });
}

const STREAMLIT_FLAGS = ['--server.address=127.0.0.1', '--server.headless=true', '--browser.gatherUsageStats=false'];

export const apps = {
  'assistant-ui': {
    registry: 'npm',
    specs: [
      '@assistant-ui/react@0.11.58',
      '@assistant-ui/react-ui@0.2.1',
      '@assistant-ui/react-markdown@0.11.10',
      'react@18.3.1',
      'react-dom@18.3.1',
      'remark-gfm@4.0.1',
      'remark-math@6.0.0',
      'rehype-katex@7.0.1',
      'katex@0.16',
      'eventsource-parser@3',
    ],
    start: (launch) => serveBundle('assistant-ui.jsx', launch),
  },
  'deep-chat': {
    registry: 'npm',
    specs: ['deep-chat@2.4.2', 'katex@0.16'],
    start(launch) {
      // It never draws the chunks that it reads together with the stream's close, and on a busy machine those are many.
      launch.model.closesAfterMs = 4000;
      return serveBundle('deep-chat.js', launch);
    },
  },
  gradio: {
    registry: 'conda-forge',
    specs: ['gradio=6.8.0', 'pytz', 'requests'],
    start: (launch) => servePython((port) => [sourceOf('gradio_chat.py'), port], launch),
  },
  streamlit: {
    registry: 'conda-forge',
    specs: ['streamlit=1.65.0', 'requests'],
    start: (launch) =>
      servePython(
        (port) => [
          '-m',
          'streamlit',
          'run',
          sourceOf('streamlit_chat.py'),
          `--server.port=${port}`,
          ...STREAMLIT_FLAGS,
        ],
        launch,
      ),
  },
  'llama-cpp': { registry: 'conda-forge', specs: ['llama.cpp=9222=cpu*'], start: serveLlamaPage },
} satisfies Record<string, App>;

export type AppName = keyof typeof apps;

export type RunningApp = Server & { model: MockModel };

/** Installs the app if need be, and starts it on loopback with a mock model of its own. */
export async function startApp(name: AppName): Promise<RunningApp> {
  const installed = await install(name, apps[name]);
  const home = mkdtempSync(join(tmpdir(), 'surf-test-'));
  const model = new MockModel();
  const servers: Server[] = [];
  const keep = (server: Server): Server => (servers.push(server), server);
  const stop = async (): Promise<void> => {
    await Promise.all(servers.map((server) => server.stop()));
    rmSync(home, { recursive: true, force: true });
  };
  try {
    return { port: keep(await apps[name].start({ installed, home, model, keep })).port, model, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
