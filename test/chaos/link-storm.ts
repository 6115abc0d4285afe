import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import glob from 'fast-glob';
import { sha256 } from '../../src/base/files.ts';
import { startWeb } from '../browser/web.ts';
import { authorizedClient } from '../support/remote.ts';
import { startWorld } from '../support/world.ts';
import { Dice } from './model/dice.ts';

/* A remote client's rounds, each with a file both ways, while its link is cut. `link.ts` starts it in a namespace. */

export interface LinkStorm {
  rounds: number;
  seed: number;
  ip: string;
  /** The host's address on the veth pair. */
  address: string;
  clientNamespace: string;
}
export type LinkReport = Awaited<ReturnType<typeof linkStorm>>;

const AT_ONCE = 3;
/** It is in every prompt, answer and file. */
const MARK = 'Confidential';

/** The mark as it is, and as base64 spells it at each of the three offsets. */
const readableForms = [
  MARK,
  ...[0, 1, 2].map((skip) => Buffer.from(MARK.slice(skip, skip + 9)).toString('base64')),
  '"command"',
];

async function linkStorm({ rounds, seed, ip, address, clientNamespace }: LinkStorm) {
  const [cutDice, outageDice, fileDice] = [new Dice(seed), new Dice(seed + 1), new Dice(seed + 2)];
  const counts = { connections: 0, resets: 0, outages: 0, longOutages: 0, neverBegun: 0, bytes: 0, writes: 0 };
  const readable = new Set<string>();

  /** Reads all that passes the engine's port, and resets two connections in three, after 256 bytes to 512 KB. */
  function tap() {
    let left = cutDice.percent(67) ? 2 ** (8 + cutDice.below(1100) / 100) : Infinity;
    const tails = ['', ''];
    counts.connections++;
    return (chunk: Buffer, isFromClient: boolean): boolean => {
      const seen = tails[+isFromClient] + chunk.toString('latin1');
      tails[+isFromClient] = seen.slice(-32);
      for (const form of readableForms) if (seen.includes(form)) readable.add(form);
      counts.bytes += chunk.length;
      if ((left -= chunk.length) > 0) return true;
      counts.resets++;
      return false;
    };
  }

  const world = await startWorld({
    pristine: true,
    env: { SURF_LISTEN: `${address}:0`, SURF_ACCOUNT_SPACING_SECONDS: '0' },
    times: {},
  });
  const web = await startWeb();
  const over = new AbortController();
  const setWire = (state: string) => execFileSync(ip, ['-n', clientNamespace, 'link', 'set', 'wire', state]);
  async function takeWireDownAtRandom(): Promise<void> {
    for (;;) {
      await sleep(2000 + outageDice.below(8000), undefined, over);
      // A long outage outlasts the client's patience with a silent connection, so it makes a new one.
      const isLong = outageDice.percent(15);
      counts[isLong ? 'longOutages' : 'outages']++;
      setWire('down');
      await sleep(isLong ? 9000 : 100 + outageDice.below(1500), undefined, over).finally(() => setWire('up'));
    }
  }

  try {
    using client = await authorizedClient(world, 'full', { host: address, tap });
    const { id: tab_id } = await world.call('tab.new', { url: web.page('<h1>Ledger</h1>') });
    await world.call('wait.text', { tab_id, text: 'Ledger' });
    const inClient = (path: string): string => join(client.folder, path);
    const contentOf = (): Buffer => Buffer.from(`${MARK} ${fileDice.below(1e9)}\n`.repeat(1 + fileDice.below(4000)));

    /** As a person would, it runs a command again only if that says that it never reached the host. */
    async function surf(args: string[]) {
      for (; ; counts.neverBegun++) {
        const { json } = await client.surf([...args, '--json'], { under: [ip, 'netns', 'exec', clientNamespace] });
        const { code, details } = json.error ?? {};
        if (!['remote_unreachable', 'handshake_timeout'].includes(code) || details.mayHaveArrived) return json;
      }
    }

    const [sentTwice, lost, failedWrites]: [string[], string[], string[]] = [[], [], []];
    const checks: (() => void)[] = [];
    async function round(number: number): Promise<void> {
      const [prompt, sent, made] = [`${MARK} question ${number}.`, contentOf(), contentOf()];
      const link = world.site.products.file(`made-${number}.txt`, { bytes: made });
      world.site.script(prompt, { answer: `${MARK} answer ${number}: ${link}` });
      writeFileSync(inClient(`in-${number}.txt`), sent);
      // With --again, the engine would not hide a repeated request by attaching it to the first.
      const ask = ['ask', prompt, '--again', '--file', `in-${number}.txt`, '--output', `answer-${number}.md`];
      const asked = await surf([...ask, '--download-dir', 'made', ...(number % 2 ? ['--detach'] : [])]);
      const { error } = number % 2 && !asked.error ? await surf(['result', asked.id, '--wait']) : asked;
      const read = (path: string) => (existsSync(inClient(path)) ? readFileSync(inClient(path)) : Buffer.alloc(0));
      checks.push(() => {
        const sends = world.sends(prompt);
        const isWhole =
          sends[0]?.files[0]?.sha256 === sha256(sent) &&
          read(`answer-${number}.md`).includes(`${MARK} answer ${number}:`) &&
          read(`made/made-${number}.txt`).equals(made);
        if (sends.length > 1) sentTwice.push(prompt);
        if (error || !isWhole) lost.push(`${prompt} ${error ? JSON.stringify(error) : 'A file is wrong.'}`);
      });
      // A write that the engine could not tell from its repetition. Its length puts more of the resets inside it.
      const written = await surf(['js', `log(${number}); '${MARK} '.repeat(1000)`, '--tab-id', String(tab_id)]);
      counts.writes++;
      if (written.error) failedWrites.push(`${number}: ${written.error.code}`);
      if (number % 20 === 0) console.error(`  ${number}`);
    }

    const outages = takeWireDownAtRandom().catch(() => {});
    let next = 1;
    await Promise.all(
      Array.from({ length: AT_ONCE }, async () => {
        while (next <= rounds) await round(next++);
      }),
    );
    over.abort();
    await outages;

    for (const check of checks) check();
    const record: number[] = (await world.call('js', { tab_id, code: 'record' })).value;
    const wrongWrites = Array.from({ length: rounds }, (_, index) => index + 1).flatMap((number) => {
      const times = record.filter((one) => one === number).length;
      return times === 1 ? [] : `${number}: made ${times} times`;
    });
    const expected = ['in-*.txt', 'answer-*.md', 'made/made-*.txt'];
    return {
      ...counts,
      sends: world.site.ledger.length,
      sentTwice,
      lost,
      wrongWrites: [...wrongWrites, ...failedWrites],
      readable: [...readable],
      strayFiles: glob.sync('**', { cwd: client.folder, dot: true, ignore: expected }),
    };
  } finally {
    over.abort();
    web.close();
    await world.stop();
  }
}

const report = await linkStorm(JSON.parse(process.argv[2]!));
process.stdout.write(JSON.stringify(report), () => process.exit());
