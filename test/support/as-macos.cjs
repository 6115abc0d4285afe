// Preloaded into surf's processes on Linux. It makes them see macOS, as its manual pages describe it.
const childProcess = require('node:child_process');
const fs = require('node:fs');
const net = require('node:net');

const [O_SHLOCK, O_EXLOCK] = [0x10, 0x20];
const MAX_SOCKET_BYTES = 103;
const { spawnSync } = childProcess;
const { openSync } = fs;
const systemError = (code) => Object.assign(new Error(code), { code });

Object.defineProperty(process, 'platform', { value: 'darwin' });

// There is no flock(1), and open(2) takes the lock.
childProcess.spawnSync = (program, ...rest) =>
  program === 'flock' ? { status: null, error: systemError('ENOENT') } : spawnSync(program, ...rest);
fs.openSync = (path, flags, ...rest) => {
  const descriptor = openSync(path, flags, ...rest);
  if (typeof flags !== 'number' || !(flags & (O_SHLOCK | O_EXLOCK))) return descriptor;
  const args = ['-n', flags & O_SHLOCK ? '-s' : '-x', '3'];
  if (spawnSync('/usr/bin/flock', args, { stdio: ['ignore', 'ignore', 'ignore', descriptor] }).status === 0)
    return descriptor;
  fs.closeSync(descriptor);
  throw systemError('EAGAIN');
};

// There is no /proc.
for (const name of ['readFileSync', 'readdirSync', 'openSync', 'statSync', 'existsSync']) {
  const real = fs[name];
  fs[name] = (path, ...rest) => real(String(path).startsWith('/proc/') ? `/absent${path}` : path, ...rest);
}

// A socket's path has 104 bytes, with its terminator.
const listen = Reflect.get(net.Server.prototype, 'listen');
net.Server.prototype.listen = function (path, ...rest) {
  if (typeof path === 'string' && Buffer.byteLength(path) > MAX_SOCKET_BYTES) throw systemError('EINVAL');
  return listen.call(this, path, ...rest);
};
