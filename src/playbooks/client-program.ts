/** The program of a derived client. It is the same for every client, so that nothing captured can become code. */
export const CLIENT_PROGRAM = String.raw`#!/usr/bin/env node
// Sends the request that surf-client.json describes, and prints the reply. Credentials come only from the environment.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';

const { endpoint, args, authInputs, extract } = JSON.parse(readFileSync(new URL('surf-client.json', import.meta.url), 'utf8'));

function fail(message, code = 1) {
  console.error(message);
  process.exit(code);
}

function readArguments() {
  const flags = Object.keys(args).filter((name) => !args[name].env);
  const { values } = parseArgs({ options: Object.fromEntries(flags.map((name) => [name, { type: 'string' }])) });
  return Object.fromEntries(
    Object.entries(args).map(([name, { env, default: initial }]) => {
      const value = (env ? process.env[env] : values[name]) ?? initial;
      if (value === undefined) throw new Error(env ? 'Set ' + env + '.' : 'Give --' + name + '.');
      return [name, value];
    }),
  );
}

function buildRequest(values) {
  const fill = (template, encode) =>
    template.replaceAll(/%%\{|%\{([\w-]+)\}/g, (_, name, at) => (name ? encode(values[name], at) : '%{'));
  const url = new URL(
    fill(endpoint.url, (value, at) => {
      if (/^\.\.?$/.test(value) && !endpoint.url.slice(0, at).includes('?')) throw new Error(value + ' would change the path.');
      return encodeURIComponent(value);
    }),
  );
  const headers = Object.fromEntries(Object.entries(endpoint.headers).map(([name, value]) => [name, fill(value, String)]));
  for (const { env, header, required } of authInputs) {
    if (/[^ -~]/.test(process.env[env] ?? '')) throw new Error(env + ' must be one line of ASCII.');
    if (process.env[env]) headers[header] = process.env[env];
    else if (required) throw new Error('Set ' + env + ' to the value of the ' + header + ' header.');
  }
  const origin = new URL(process.env.SURF_CLIENT_ORIGIN || url).origin;
  // A redirect is not followed: it would take the credentials elsewhere, or pass a login page off as the reply.
  return new Request(origin + url.pathname + url.search, { method: endpoint.method, headers, redirect: 'manual' });
}

function pick(body) {
  const value = extract.match(/[^.[\]]+/g).reduce((part, name) => part?.[name], JSON.parse(body));
  if (value === undefined) throw new Error('The reply has no ' + extract + '.');
  return typeof value === 'string' ? value : JSON.stringify(value);
}

let request;
try {
  request = buildRequest(readArguments());
} catch (error) {
  fail(error.message, 2);
}
try {
  const response = await fetch(request);
  if (!response.ok) throw new Error('The site answered ' + response.status + '.');
  const body = await response.text();
  console.log(extract ? pick(body) : body);
} catch (error) {
  fail(error.cause?.message || error.message);
}
`;
