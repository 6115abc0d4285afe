import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import { killBrowser } from '../../browser/links/managed/quit.ts';
import { Client } from '../../client/index.ts';
import { stopEngine } from '../../client/lifecycle.ts';
import { SurfError } from '../../base/errors.ts';
import { shellQuote } from '../../base/shell-quote.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import { ProcessFile, signal as signalProcess } from '../../home/processes.ts';
import { packageFolder } from '../../home/own-command.ts';
import { managedBrowsers } from '../../home/profiles.ts';
import { findBrowser } from '../../home/programs.ts';
import { loadConfiguration } from '../../home/settings.ts';
import type { Simulator } from '../../simulator/index.ts';
import type { LocalHandler } from '../handler.ts';
import { scratchFolder } from '../scratch-browser.ts';
import { simulate } from './simulator.ts';

const COOLDOWN_SECONDS = 3;

interface DemoRun {
  site: Simulator;
  client: Client;
  signal: AbortSignal;
  say: (text: string) => void;
}

async function ask({ client, signal, say }: DemoRun, prompt: string, parent?: RoundView): Promise<RoundView> {
  say(`\n$ surf ${parent ? `follow ${parent.id}` : 'ask'} "${prompt}"`);
  return parent
    ? client.call('follow', { id: parent.id, prompt }, { signal })
    : client.call('ask', { prompt }, { signal });
}

async function collect({ client, signal, say }: DemoRun, { id }: RoundView): Promise<RoundView> {
  const round = await client.call('result', { id, wait: true, timeout: '60s' }, { signal });
  if (round.error) throw new SurfError(round.error.code, round.error.message, { hint: 'See: surf doctor' });
  say(round.response!);
  return round;
}

/** Prints the steps that the round went through, from its journal. */
async function printSteps({ client, signal, say }: DemoRun, { id }: RoundView): Promise<void> {
  const { timeline } = await client.call('show', { id }, { signal });
  const steps = timeline.map(({ step }) => step).filter((step, index, all) => step !== all[index - 1]);
  say(`(${steps.join(' → ')})`);
}

async function conversation(run: DemoRun): Promise<RoundView> {
  const [opening, followUp] = ['What is a Bloom filter?', 'Now as a table.'];
  run.site.script(opening, {
    answer: 'A **Bloom filter** tests set membership in constant space.\nIt may say "maybe" wrongly, but never "no".',
  });
  run.site.script(followUp, {
    answer: '| It says | Meaning |\n| --- | --- |\n| no | certainly absent |\n| maybe | probably present |',
  });
  const first = await collect(run, await ask(run, opening));
  return collect(run, await ask(run, followUp, first));
}

async function sideBySide(run: DemoRun): Promise<void> {
  const answers = {
    'Name a prime.': '`7919`, the thousandth.',
    'Name a planet.': 'Neptune.',
    'Name a sorting algorithm.': 'Timsort.',
  };
  const rounds: RoundView[] = [];
  for (const [prompt, answer] of Object.entries(answers)) {
    run.site.script(prompt, { answer });
    rounds.push(await run.client.call('ask', { prompt }, { signal: run.signal }));
    run.say(`\n$ surf ask --detach "${prompt}"\n${rounds.at(-1)?.id}`);
  }
  for (const round of rounds) {
    run.say(`\n$ surf result ${round.id} --wait`);
    await collect(run, round);
  }
}

async function rateLimit(run: DemoRun): Promise<void> {
  const prompt = 'Name a river.';
  run.site.script(prompt, { answer: 'The Danube.', rejections: [{ status: 429, detail: 'Too many requests.' }] });
  run.say(`\nA rate limit: the site refuses the next send, and the account rests for ${COOLDOWN_SECONDS} s.`);
  await printSteps(run, await collect(run, await ask(run, prompt)));
}

async function rollover(run: DemoRun, parent: RoundView): Promise<void> {
  const prompt = 'Who invented the Bloom filter?';
  run.site.script(prompt, { answer: 'Burton Bloom, in 1970.' });
  for (const chat of run.site.conversations.values()) chat.isFull = true;
  run.say('\nA rollover: the first conversation is now full, so its follow-up moves to a new one.');
  await printSteps(run, await collect(run, await ask(run, prompt, parent)));
}

async function killedWorker(run: DemoRun): Promise<void> {
  const { site, client, signal, say } = run;
  const prompt = 'Count to ten.';
  let goOn!: () => void;
  site.script(prompt, {
    steps: [
      { kind: 'text', text: 'One, two, three, four, five, ' },
      { kind: 'pause', until: new Promise<void>((resolve) => (goOn = resolve)) },
      { kind: 'text', text: 'six, seven, eight, nine, ten.\n\nMARKER' },
    ],
  });
  say('\nA crash: the worker is killed in the middle of the next answer.');
  const round = await ask(run, prompt);
  let isKilled = false;
  const killMidAnswer = ({ step }: RoundView): void => {
    const worker = step === 'awaiting' && !isKilled && ProcessFile.of(client.paths, 'worker').living();
    if (!worker) return;
    isKilled = true;
    say(`$ kill -9 ${worker.pid}`);
    signalProcess(worker, 'SIGKILL');
    goOn();
  };
  await client.call('result', { id: round.id, timeout: '60s' }, { signal, onUpdate: killMidAnswer });
  await printSteps(run, await collect(run, round));
}

const isCheckout = (): boolean => existsSync(join(packageFolder, 'src'));

const nextSteps = (): string => `
To use your own account:
${isCheckout() ? `\n  (cd ${shellQuote(packageFolder)} && npm link)   # puts surf on PATH` : ''}
  surf setup   # connects your own Chrome, step by step
  surf ask "Your question"

The live site is untested, and automating it may break its terms: that is at the account holder's risk.`;

export const demo: LocalHandler<'demo'> = async (_, { client: caller, signal, update }) => {
  const say = (text: string): void => update({ say: text });
  say('Starting the real engine and a real browser against a simulated chatgpt.com, in a throwaway home.');
  const program = findBrowser(caller.configuration.settings.chrome);
  using scratch = scratchFolder();
  await using simulated = await simulate({ tokenDelayMs: 20 });
  const { site } = simulated;
  // The engine manages this browser as it does any other. The script only confines it to the simulator.
  const launcher = join(scratch.path, 'chrome');
  const command = [program, '--headless', ...site.browserFlags].map(shellQuote).join(' ');
  writeFileSync(launcher, `#!/bin/sh\nexec ${command} "$@"\n`, { mode: 0o700 });
  const client = new Client(
    await loadConfiguration({
      SURF_HOME: join(scratch.path, 'home'),
      SURF_CHROME: launcher,
      SURF_ACCOUNT_SPACING_SECONDS: '0',
      SURF_RATE_LIMIT_WAIT_SECONDS: String(COOLDOWN_SECONDS),
      SURF_DESKTOP_NOTIFICATIONS: '0',
    }),
  );
  const run = { site, client, signal, say };
  try {
    const dashboard = isatty(1) ? await client.call('dashboard', {}, { signal }) : undefined;
    if (dashboard) say(`\nWatch it live: ${dashboard.url}`);
    const parent = await conversation(run);
    await sideBySide(run);
    await rateLimit(run);
    await rollover(run, parent);
    await killedWorker(run);

    const { counts } = await client.call('overview', {}, { signal });
    const tally = { rounds: counts.captured ?? 0, sends: site.ledger.length };
    say(`\nThe site's ledger has ${tally.sends} sends for ${tally.rounds} rounds.\n${nextSteps()}`);
    if (dashboard && !signal.aborted) {
      say(`\nThe dashboard stays open until Ctrl-C: ${dashboard.url}`);
      await once(signal, 'abort');
    }
    return tally;
  } finally {
    await stopEngine(client.paths);
    await killBrowser(managedBrowsers(client.paths)[0]!);
  }
};
