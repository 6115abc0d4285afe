import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { generate } from 'selfsigned';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findProgram } from '../../src/home/programs.ts';
import { startSurf } from '../support/cli.ts';
import { article, html, PROSE, redirect, startProxy, startSite, typed } from './fetch-site.ts';

const BROTLI = '/usr/lib/nginx/modules/ngx_http_brotli_filter_module.so';
const nginx = findProgram('nginx', '/usr/sbin/nginx');

function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'surf-fetch-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const fetchIn = (folder: string, args: string[], env = {}) =>
  startSurf(['fetch', '--allow-private', '--no-browser', '--json', ...args], {
    env: { SURF_HOME: join(folder, 'home'), ...env },
  }).done;

test('nginx: TLS, gzip, Brotli, a redirect, limit_req and a proxy', async ({ skip }) => {
  skip(!nginx || !existsSync(BROTLI), 'This needs nginx and libnginx-mod-http-brotli-filter.');
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  const free = await startSite();
  free.close();
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'localhost' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [
      { name: 'subjectAltName', altNames: ['localhost', 'site.example'].map((value) => ({ type: 2 as const, value })) },
    ],
  });
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (use) => `${use}_temp_path ${folder}/tmp;`,
  );
  const configuration = `load_module ${BROTLI}; daemon off; pid ${folder}/pid; events {}
    http {
      ${temporary.join(' ')} root ${folder}; default_type text/html;
      log_format short '$uri $status $sent_http_content_encoding'; access_log ${folder}/log short;
      limit_req_zone $server_name zone=all:1m rate=2r/s; limit_req_status 429;
      server {
        listen 127.0.0.1:${free.port} ssl; server_name localhost; ssl_certificate cert; ssl_certificate_key key;
        location /gzip { gzip on; try_files /page =404; }
        location /br { brotli on; try_files /page =404; }
        location /moved { return 301 /br; }
        location /limited { limit_req zone=all; try_files /page =404; }
      }
    }`;
  for (const [name, text] of Object.entries({ key, cert, page: article(), conf: configuration }))
    writeFileSync(join(folder, name), text);
  const server = spawn(nginx!, ['-e', 'stderr', '-c', join(folder, 'conf')], { stdio: 'ignore' });
  const closed = once(server, 'close');
  onTestFinished(async () => {
    server.kill();
    await closed;
  });
  await vi.waitUntil(() => existsSync(join(folder, 'pid')), 20_000);
  const at = (path: string) => `https://localhost:${free.port}/${path}`;

  expect((await fetchIn(folder, [at('gzip')])).json.error.hint).toContain('NODE_EXTRA_CA_CERTS');
  const paths = ['gzip', 'moved', ...Array.from({ length: 12 }, (_, index) => `limited/${index}`)];
  const { code, json } = await fetchIn(folder, paths.map(at), { NODE_EXTRA_CA_CERTS: join(folder, 'cert') });

  expect(json.results.map((page: any) => page.error?.code ?? page.content.includes(PROSE))).toEqual(
    paths.map(() => true),
  );
  expect(code).toBe(0);
  for (const line of [/ 200 gzip/, / 200 br/, / 429 /]) expect(readFileSync(join(folder, 'log'), 'utf8')).toMatch(line);

  const proxy = { https_proxy: (await startProxy(free.port)).url, no_proxy: 'none.example' };
  const named = ['https://site.example/br', 'https://not-in-certificate.example/br'];
  const proxied = await fetchIn(folder, named, { ...proxy, NODE_EXTRA_CA_CERTS: join(folder, 'cert') });
  expect(proxied.json.results).toMatchObject([{ ok: true }, { error: { message: expect.stringMatching(/altnames/) } }]);
});

test("yt-dlp gives a video's transcript, without the user's configuration or the media", async ({ skip }) => {
  skip(!findProgram('yt-dlp'), 'This needs yt-dlp on PATH.');
  const folder = scratchFolder();
  mkdirSync(join(folder, 'yt-dlp'));
  writeFileSync(join(folder, 'yt-dlp/config'), '--add-headers Cookie:mine=1');
  const site = await startSite();
  onTestFinished(site.close);
  const cues = [
    '00:01.000 --> 00:02.000\nThe tide<00:00:01.500><c> rises</c>',
    '00:02.000 --> 00:03.000\nThe tide rises\nand &lt;falls&gt;.',
    '01:05.000 --> 01:06.000\nBoats wait.',
  ];
  site.serve({
    '/talk?a=$(x)': html(`<title>A talk</title><p>Given in May.</p>
      <video src="/talk.mp4"><track kind="subtitles" srclang="en" src="/talk.vtt"></video>`),
    '/talk.vtt': typed('text/vtt', `WEBVTT\nKind: captions\n\n${cues.join('\n\n')}\n`),
  });

  const { json } = await fetchIn(folder, [`${site.origin}/talk?a=$(x)`, '--trace'], { XDG_CONFIG_HOME: folder });

  expect(json.content, JSON.stringify(json.attempts)).toBe(
    '# A talk\n\nGiven in May.\n\n## Transcript\n\n(00:01) The tide rises and \\<falls>.\n\n(01:05) Boats wait.',
  );
  expect(site.asked().join()).not.toContain('.mp4');
  for (const { headers } of site.requests)
    expect([headers.cookie, headers['user-agent']]).toEqual([undefined, expect.stringMatching(/^surf\//)]);
});

test("yt-dlp's own requests pass the guard", async ({ skip }) => {
  skip(!findProgram('yt-dlp'), 'This needs yt-dlp on PATH.');
  const [site, inside] = [await startSite(), await startSite()];
  for (const { close } of [site, inside]) onTestFinished(close);
  const page = html('<p>Given in May.</p><video src="/talk.mp4"><track src="/talk.vtt"></video>');
  site.serve({ '/': (...exchange) => (site.requests.length === 1 ? page : redirect(inside.origin))(...exchange) });
  const env = {
    SURF_HOME: join(scratchFolder(), 'home'),
    NODE_OPTIONS: `--require ${import.meta.dirname}/rungs-network.cjs`,
    PUBLIC_SITE_PORT: String(site.port),
    no_proxy: '*',
  };

  const { stdout } = await startSurf(['fetch', 'http://site.example/', '--no-browser'], { env }).done;

  expect([stdout, site.requests.length > 1, inside.requests]).toEqual(['Given in May.\n', true, []]);
});
