// Preloaded into surf's processes. A few names resolve to a public address, and every connection to that address goes to
// the test's own site on loopback. No other name resolves, so nothing leaves this machine.
const dns = require('node:dns/promises');
const { Socket } = require('node:net');

const PUBLIC = '93.184.215.14';
const LOOPBACK = '127.0.0.1';
const names = {
  'site.example': PUBLIC,
  'other.example': PUBLIC,
  'elsewhere.test': PUBLIC,
  'intranet.example': LOOPBACK,
};
let rebinds = 0;

dns.lookup = async (name) => {
  const address = name === 'rebind.example' ? (rebinds++ === 0 ? PUBLIC : LOOPBACK) : names[name];
  if (!address) throw new Error(`${name} is not one of the test's names.`);
  return [{ address, family: 4 }];
};

const connect = Reflect.get(Socket.prototype, 'connect');
Socket.prototype.connect = function (...args) {
  const [options] = [args[0]].flat();
  if (!options?.host || options.path || options.host === LOOPBACK) return connect.apply(this, args);
  if (!options.lookup) throw new Error(`A connection to ${options.host} is not pinned.`);
  options.lookup(options.host, { all: true }, (_, [{ address }]) => {
    const port = address === PUBLIC ? Number(process.env.PUBLIC_SITE_PORT) : options.port;
    connect.call(this, { ...options, host: LOOPBACK, port });
  });
  this.connecting = true;
  return this;
};
