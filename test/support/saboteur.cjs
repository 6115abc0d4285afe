// Preloaded into the engine's processes. It signals its own process at the crash window that a test has named.
const { subscribe } = require('node:diagnostics_channel');
const { renameSync } = require('node:fs');

subscribe('surf:crash-window', (window) => {
  for (const signal of ['SIGKILL', 'SIGSTOP']) {
    const order = `${process.env.SABOTAGE_DIR}/${signal}@${String(window)}`;
    try {
      // Only one process can take the order, and only once.
      renameSync(order, `${order}.done`);
    } catch {
      continue;
    }
    process.kill(process.pid, signal);
  }
});
