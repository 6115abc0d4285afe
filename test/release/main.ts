import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir, hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import manifest from '../../package.json' with { type: 'json' };
import { replyOf } from '../../src/simulator/conversation.ts';
import { shortTimes, startWorld, type World } from '../support/world.ts';
import { currentContract, currentRecords } from './contract.ts';
import { writePin } from './pins.ts';
import { missingStates, showAll } from './shown.ts';
import { stock } from './stock.ts';
import { dumpFiles, dumpKeys } from './stored.ts';

/** No round in it ever grows too old to keep, and all of them have a slot. */
const settings = { SURF_RETENTION_DAYS: 365_000, SURF_ACCOUNT_CONCURRENCY: 12 };

/** As words alone, so that the simulator stays free to change. */
const siteOf = ({ site }: World) => ({
  userId: site.userId,
  conversations: [...site.conversations.values()].map(({ id, site, turns }) => ({
    id,
    site,
    turns: turns.map((turn) => ({ prompt: turn.prompt, answer: replyOf(turn).text })),
  })),
});

const contract = currentContract();
const world = await startWorld({ cold: true, link: 'cdp', times: { ...shortTimes, SURF_FREEZE_SECONDS: '600' } });
try {
  const { home, machineName } = world.paths;
  mkdirSync(home, { mode: 0o700, recursive: true });
  writeFileSync(machineName, 'pinned\n');
  writeFileSync(join(home, 'config.json'), JSON.stringify(settings));

  const stocked = await stock(world);
  const shown = { ...(await showAll(world)), ...stocked };
  const missing = missingStates(shown);
  if (missing.length > 0) throw new Error(`test/release/stock.ts left nothing in: ${missing.join(', ')}.`);
  world.signal('daemon', 'SIGSTOP');
  const stored = { redis: await dumpKeys(world.redis()), files: dumpFiles(world), shown, site: siteOf(world) };

  const text = JSON.stringify(stored);
  const local = [`${tmpdir()}/`, `${homedir()}/`, process.cwd(), `"${hostname()}-`, 'PRIVATE KEY'].find((word) =>
    text.includes(word),
  );
  if (local) throw new Error(`The stored home holds ${local}, which is this machine's.`);
  writePin(manifest.version, { contract, records: currentRecords(), ...stored });
  console.log(`Pinned ${manifest.version}. Check it with: npx vitest run test/release`);
} finally {
  for (const role of ['worker', 'daemon'] as const) world.signal(role, 'SIGCONT');
  await world.stop();
}
