import { join } from 'node:path';
import { Client } from '../client/index.ts';
import { stopEngine } from '../client/lifecycle.ts';
import { SurfError } from '../contract/errors.ts';
import type { RoundView } from '../contract/views.ts';
import { bundled } from '../home/paths.ts';
import { loadConfiguration } from '../home/settings.ts';
import type { LocalHandler } from './context.ts';
import { simulate } from './simulated.ts';

const script = {
  'What is a Bloom filter?':
    'A **Bloom filter** tests set membership in constant space.\nIt may say "maybe" wrongly, but never "no".',
  'Now as a table.': '| It says | Meaning |\n| --- | --- |\n| no | certainly absent |\n| maybe | probably present |',
  'Name a prime.': '`7919`, the thousandth.',
  'Name a planet.': 'Neptune.',
  'Name a sorting algorithm.': 'Timsort.',
};

const nextSteps = (): string => `
To use your own account:

  (cd ${bundled('..')} && npm link)   # puts surf on PATH
  surf login chatgpt   # sign in, once, in the window that opens
  surf ask "Your question"

The live site is untested, and automating it may break its terms: that is at the account holder's risk.`;

export const demo: LocalHandler<'demo'> = async (_, { client: caller, signal, update }) => {
  const say = (text: string): void => update({ say: text });
  say('Starting the real engine and a real browser against a simulated chatgpt.com, in a throwaway home.');
  await using simulated = await simulate(caller.configuration.settings.chrome, { tokenDelayMs: 20 });
  const { site, cdpUrl, scratch } = simulated;
  for (const [prompt, answer] of Object.entries(script)) site.script(prompt, { answer });
  const client = new Client(
    await loadConfiguration({
      SURF_HOME: join(scratch, 'home'),
      SURF_CDP_URL: cdpUrl,
      SURF_ACCOUNT_SPACING_SECONDS: '0',
    }),
  );

  const collect = async ({ id }: RoundView): Promise<void> => {
    const { response, error } = await client.call('result', { id, wait: true, timeout: '60s' }, { signal });
    if (error) throw new SurfError(error.code, error.message, { hint: 'See: surf doctor' });
    say(response!);
  };
  try {
    const [opening, followUp, ...detached] = Object.keys(script) as [string, string, ...string[]];
    say(`\n$ surf ask "${opening}"`);
    const first = await client.call('ask', { prompt: opening }, { signal });
    await collect(first);
    say(`\n$ surf follow ${first.id} "${followUp}"`);
    await collect(await client.call('follow', { id: first.id, prompt: followUp }, { signal }));

    const rounds: RoundView[] = [];
    for (const prompt of detached) {
      rounds.push(await client.call('ask', { prompt }, { signal }));
      say(`\n$ surf ask --detach "${prompt}"\n${rounds.at(-1)?.id}`);
    }
    for (const round of rounds) {
      say(`\n$ surf result ${round.id} --wait`);
      await collect(round);
    }
    const tally = { rounds: Object.keys(script).length, sends: site.ledger.length };
    say(`\nThe site's ledger has ${tally.sends} sends for ${tally.rounds} rounds.\n${nextSteps()}`);
    return tally;
  } finally {
    await stopEngine(client.paths, { browser: false });
  }
};
