const shared = ['machines', 'base', 'contract'];
const inNode = [...shared, 'home', 'node:'];

/** Each layer (a folder of `src`, or of the root), with the layers and the heavy packages that it may import. */
export const layers: Record<string, string[]> = {
  machines: [],
  base: ['machines', 'node:'],
  contract: ['machines', 'base', 'node:'],
  home: [...shared, 'node:'],
  web: [...shared, 'node:'],
  store: [...inNode, 'ioredis', 'bullmq'],
  browser: [...inNode, 'web', 'playwright-core'],
  providers: [...inNode, 'browser'],
  client: [...inNode, 'web', 'browser'],
  engine: [...inNode, 'web', 'store', 'browser', 'providers'],
  commands: [...inNode, 'store', 'browser', 'providers', 'engine', 'client'],
  compat: [...inNode, 'client'],
  workflows: [...inNode, 'providers', 'client', 'compat'],
  simulator: ['home', 'base', 'node:'],
  local: [...inNode, 'browser', 'providers', 'engine', 'client', 'workflows', 'simulator', 'web'],
  mcp: [...inNode, 'providers', 'client', 'compat', 'workflows'],
  daemon: [...inNode, 'store', 'browser', 'engine', 'commands', 'compat', 'workflows', 'mcp', 'bullmq'],
  cli: [...inNode, 'client', 'compat', 'workflows', 'local', 'mcp'],
  dashboard: shared,
  extension: ['contract'],
  workers: [
    ...inNode,
    'store',
    'browser',
    'providers',
    'engine',
    'client',
    'compat',
    'daemon',
    'web',
    'bullmq',
    'playwright-core',
  ],
};
