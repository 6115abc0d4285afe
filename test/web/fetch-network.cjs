// Stands in for the network, in a test's own process or as a preload of surf's. Every name has a made-up address, and
// every request goes to the test's server on loopback, whichever address surf meant to connect to.
const dns = require('node:dns/promises');
const http = require('node:http');
const https = require('node:https');
const { syncBuiltinESMExports } = require('node:module');
const net = require('node:net');

const { connect } = net;

const PUBLIC = { address: '93.184.215.14', family: 4 };
const LOOPBACK = { address: '127.0.0.1', family: 4 };

dns.lookup = async (name) => {
  if (name.startsWith('gone.')) throw new Error(`${name} does not resolve.`);
  return [name.startsWith('intranet.') ? LOOPBACK : PUBLIC];
};
// The guard's proxy, which serves browsers and yt-dlp, connects without an agent.
net.connect = (...args) =>
  args[0]?.lookup && args[0].host !== LOOPBACK.address
    ? connect(Number(process.env.TEST_SITE_PORT), LOOPBACK.address)
    : connect(...args);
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
