import { endpoint, flag, path, word, type Setting } from './setting-types.ts';

/** The settings of the link between a remote client and its host. They are part of the table in `settings.ts`. */
export const remoteSettings = {
  listen: {
    variable: 'SURF_LISTEN',
    scope: 'engine',
    meaning: 'The `HOST:PORT` at which the engine takes remote clients',
    unset: 'none',
    ...endpoint,
  },
  remote: {
    variable: 'SURF_REMOTE',
    scope: 'client',
    meaning: "The `HOST:PORT` of another machine's engine, to use in place of one here",
    unset: 'none',
    ...endpoint,
  },
  remoteCredential: {
    variable: 'SURF_REMOTE_CREDENTIAL',
    scope: 'client',
    meaning: 'The file that `surf remote authorize` made on that machine',
    unset: 'none',
    ...path,
  },
  remoteTls: {
    variable: 'SURF_REMOTE_TLS',
    scope: 'client',
    meaning: 'That address is a proxy that ends TLS, in front of the engine',
    ...flag,
  },
  remoteTlsCa: {
    variable: 'SURF_REMOTE_TLS_CA',
    scope: 'client',
    meaning: "The certificates, in PEM, that vouch for that proxy's",
    unset: "Node's own",
    ...path,
  },
  remoteTlsServerName: {
    variable: 'SURF_REMOTE_TLS_SERVER_NAME',
    scope: 'client',
    meaning: "The name that the proxy's certificate must have",
    unset: "the address's host",
    ...word,
  },
} satisfies Record<string, Setting<unknown>>;
