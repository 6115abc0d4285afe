// Two real apps from npm, each with a login and a JSON API. Neither is set up to reach any other host.

import { createHash } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { install } from '../apps/install.ts';
import { addressOf, serveProgram } from '../apps/servers.ts';

export const USERS = { ada: 'first Pass-phrase', bob: 'second Pass-phrase' };

async function startApp(
  spec: string,
  program: string,
  config: [name: string, text: string],
  args: (port: string) => string[],
) {
  const folder = await install(spec.split('@')[0]!, { registry: 'npm', specs: [spec] });
  const home = mkdtempSync(join(tmpdir(), 'surf-app-'));
  writeFileSync(join(home, config[0]), config[1]);
  const server = await serveProgram({
    file: process.execPath,
    args: (port) => [join(folder, 'node_modules', program), ...args(port)],
    home,
  });
  const url = addressOf(server);
  return {
    url,
    read: (name: string): string => readFileSync(join(home, name), 'utf8'),
    async send(method: string, path: string, body: object, token?: string): Promise<any> {
      const headers = { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) };
      const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
      if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
      return response.json();
    },
    async stop(): Promise<void> {
      await server.stop();
      rmSync(home, { recursive: true, force: true });
    },
  };
}

/** Node-RED's editor. It keeps what is deployed in `flows.json`. */
export async function startNodeRed() {
  const settings = `const users = ${JSON.stringify(USERS)};
    const userOf = (username) => (username in users ? { username, permissions: '*' } : null);
    module.exports = {
      uiHost: '127.0.0.1',
      flowFile: 'flows.json',
      credentialSecret: false,
      externalModules: { palette: { allowInstall: false } },
      editorTheme: { tours: false },
      adminAuth: {
        type: 'credentials',
        users: async (username) => userOf(username),
        authenticate: async (username, password) => (users[username] === password ? userOf(username) : null),
      },
    };`;
  const flags = (port: string) => ['--port', port, '--userDir', '.', '--settings', './settings.js'];
  const app = await startApp('node-red@4.0.9', 'node-red/red.js', ['settings.js', settings], flags);
  const login = {
    client_id: 'node-red-admin',
    grant_type: 'password',
    scope: '*',
    username: 'ada',
    password: USERS.ada,
  };
  return {
    ...app,
    token: (await app.send('POST', 'auth/token', login)).access_token as string,
    flowNames: (): string[] => JSON.parse(app.read('flows.json')).map(({ label }: { label: string }) => label),
    sessions: (): { user: string; accessToken: string }[] => Object.values(JSON.parse(app.read('.sessions.json'))),
  };
}

/** A Verdaccio registry whose packages only its users can see. It logs each request with its user. */
export async function startVerdaccio(packages: string[]) {
  const config = JSON.stringify({
    storage: './storage',
    auth: { htpasswd: { file: './htpasswd' } },
    packages: { '**': { access: '$authenticated', publish: '$authenticated' } },
    web: { gravatar: false },
    log: { type: 'file', path: 'log.jsonl', format: 'json', level: 'http', sync: true },
  });
  const flags = (port: string) => ['--config', './config.yaml', '--listen', `127.0.0.1:${port}`];
  const app = await startApp('verdaccio@6.8.0', 'verdaccio/bin/verdaccio', ['config.yaml', config], flags);
  let token = '';
  for (const [name, password] of Object.entries(USERS))
    ({ token } = await app.send('PUT', `-/user/org.couchdb.user:${name}`, { name, password }));
  const tarball = gzipSync(Buffer.alloc(1024));
  for (const name of packages) {
    const file = `${name}-1.0.0.tgz`;
    const dist = { tarball: `${app.url}${name}/-/${file}`, shasum: createHash('sha1').update(tarball).digest('hex') };
    const readme = `All about ${name}.`;
    const release = {
      name,
      readme,
      'dist-tags': { latest: '1.0.0' },
      versions: { '1.0.0': { name, version: '1.0.0', description: `A ${name}`, readme, dist } },
      _attachments: { [file]: { data: tarball.toString('base64'), length: tarball.length } },
    };
    await app.send('PUT', name, release, token);
  }
  const entries = (): any[] =>
    app
      .read('log.jsonl')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return {
    ...app,
    /** Each request that succeeded, as `user path`. */
    served: (): string[] =>
      entries().flatMap(({ user, request, status }) => (status < 400 ? `${user} ${request.url}` : [])),
    logIn: async (username: keyof typeof USERS): Promise<string> =>
      (await app.send('POST', '-/verdaccio/sec/login', { username, password: USERS[username] })).token,
  };
}
