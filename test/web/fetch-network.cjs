// Stands in for the network, in a test's own process or as a preload of surf's. Every name has a made-up address, and
// every request goes to the test's server on loopback, whichever address surf meant to connect to.
const dns = require('node:dns/promises');
const http = require('node:http');
const https = require('node:https');
const { syncBuiltinESMExports } = require('node:module');
const { connect } = require('node:net');

const PUBLIC = { address: '93.184.215.14', family: 4 };
const LOOPBACK = { address: '127.0.0.1', family: 4 };

dns.lookup = async (name) => {
  if (name.startsWith('gone.')) throw new Error(`${name} does not resolve.`);
  return [name.startsWith('intranet.') ? LOOPBACK : PUBLIC];
};
syncBuiltinESMExports();

for (const { Agent } of [http, https]) {
  Agent.prototype.createConnection = function (options) {
    // Only the test's own proxy is reached without the guard.
    if (!options.lookup && options.host === LOOPBACK.address) return connect(options.port, options.host);
    const socket = connect(Number(process.env.TEST_SITE_PORT), LOOPBACK.address);
    options.lookup(options.host, { all: true }, (_, addresses) => exports.pinned.push(addresses[0].address));
    return socket;
  };
}

/** The address of each connection so far. */
exports.pinned = [];
