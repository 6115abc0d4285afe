import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startWeb, type Web } from '../browser/web.ts';
import { serve } from '../http/support.ts';
import { testWith } from '../support/fixtures.ts';
import type { WorldOptions } from '../support/world.ts';

interface Denied {
  origin: string;
  /** The path of each request that its server got. */
  requests: string[];
}

/** `denied` is a second server, on another site. `obey` writes the home's policy, which ends with the test. */
export const policyTest = (options?: WorldOptions) =>
  testWith(options).extend<{ web: Web; denied: Denied; obey: (policy: object | string) => void }>({
    web: async ({}, use) => {
      const web = await startWeb();
      await use(web);
      web.close();
    },
    denied: async ({}, use) => {
      const requests: string[] = [];
      const server = await serve(({ url }, response) => {
        requests.push(url!);
        response.writeHead(200, { 'content-type': 'text/html' }).end('<title>Balance</title>Your balance');
      });
      await use({ origin: `http://elsewhere.test:${server.port}`, requests });
      await server.close();
    },
    obey: async ({ world }, use) => {
      const file = join(world.paths.home, 'policy.json');
      await use((policy) => writeFileSync(file, typeof policy === 'string' ? policy : JSON.stringify(policy)));
      rmSync(file, { force: true });
    },
  });

export const redirect = (web: Web, path: string, location: string): string =>
  web.route(path, (_, response) => response.writeHead(302, { location }).end());
