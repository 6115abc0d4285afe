import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RoundView } from '../../src/contract/rounds/views.ts';
import { withTimeout } from '../../src/base/time.ts';
import { shortTimes, startWorld, type World, type WorldOptions } from '../support/world.ts';
import { strike } from './faults.ts';
import { Dice } from './model/dice.ts';

const ROUNDS_A_FAULT = 5;
const CALLERS = 5;
const LOST_AFTER_MS = 180_000;
/** Three ways for a reply to come: on the send's own request, on a stream that is older than the send, and on a socket. */
const SITES = ['chatgpt', 'claude', 'grok'];

/** A given browser over its port or the extension; a managed one through the extension (`managed`) or over its pipe. */
export const stormLinks = ['cdp', 'extension', 'managed', 'pipe'] as const;

const browsers: Record<(typeof stormLinks)[number], WorldOptions> = {
  cdp: { link: 'cdp', relayed: true },
  extension: { link: 'extension' },
  managed: { link: 'cdp', managed: { link: 'extension' } },
  pipe: { link: 'cdp', managed: { link: 'pipe' } },
};

export interface StormOptions {
  rounds: number;
  seed: number;
  link?: (typeof stormLinks)[number];
  dist?: string;
  /** Instead of a random one. */
  fault?: (world: World) => string;
  onProgress?: (done: number) => void;
}

interface Trial {
  provider: string;
  prompt: string;
  answer: string;
  output: string;
  id?: string;
  /** Undefined if it never settled. */
  round?: RoundView;
  /** Why it has no round. */
  failure?: string;
}

/** One in ten is asked as an agent would: by a command that is killed, and then run again. */
async function ask(world: World, { provider, prompt, output }: Trial, dice: Dice, parent?: string): Promise<string> {
  if (parent) return (await world.call('follow', { id: parent, prompt, output, key: prompt })).id;
  if (dice.below(10) > 0) return world.ask(prompt, { provider, output });
  const doomed = world.start(['ask', prompt, '--provider', provider, '--output', output]);
  await sleep(dice.below(600));
  doomed.child.kill('SIGKILL');
  const printed = /Round (\w+)/.exec((await doomed.done).stderr)?.[1];
  return printed ?? world.ask(prompt, { provider, output });
}

/** Adds a turn to a round's conversation, as its user would from another device. A kept tab does not show it. */
function goOnElsewhere({ site }: World, { conversation_url }: RoundView): void {
  const conversation = [...site.conversations.values()].find(({ id }) => conversation_url?.endsWith(id));
  const updates = [{ kind: 'text', text: 'Noted.' } as const, { kind: 'end', how: 'stop' } as const];
  conversation?.turns.push({ id: crypto.randomUUID(), prompt: 'From my phone.', updates });
}

/** By the site's ledger, not by our own status. */
function judge(world: World, trials: Trial[]) {
  const named = (test: (trial: Trial) => unknown) =>
    trials
      .filter(test)
      .map(
        ({ prompt, id, round, failure }) => `${prompt} ${id} ${round?.state} ${round?.error?.code ?? failure ?? ''}`,
      );
  const isWrong = ({ provider, prompt, answer, output, round }: Trial) => {
    const [send] = world.sends(prompt);
    if (send && (send.site !== provider || send.isFork)) return true;
    if (round?.state !== 'captured') return round && round.sent !== 'unknown' && (round.sent === 'yes') !== !!send;
    const isFiled = existsSync(output) && readFileSync(output, 'utf8') === `${answer}\n`;
    return (
      round.response !== answer || !isFiled || !round.conversation_url?.endsWith(send?.conversationId ?? 'never sent')
    );
  };
  return {
    sentTwice: named(({ prompt }) => world.sends(prompt).length > 1),
    lost: named(({ round }) => !round),
    wrong: trials.filter(isWrong).map(({ prompt, output, round }) => {
      const seen = { ...round, filed: existsSync(output), site: world.sends(prompt)[0]?.conversationId };
      return `${prompt} ${round?.id} ${JSON.stringify(seen)}`;
    }),
    notCaptured: named(({ round }) => round && round.state !== 'captured'),
  };
}

/** Rounds on real Redis, Chromium and processes, at three sites and over each of ChatGPT's front ends and wires, with a fault every five. */
export async function storm({ rounds, seed, link = 'cdp', dist, fault, onProgress }: StormOptions) {
  const times = {
    ...shortTimes,
    SURF_LOCK_SECONDS: '2',
    SURF_FREEZE_SECONDS: '3',
    SURF_SENTINEL_GRACE_SECONDS: '5',
    SURF_REAP_SECONDS: '1',
  };
  const world = await startWorld({ ...browsers[link], dist, times, warm: true, conditions: { tokenDelayMs: 15 } });
  const [dice, faultDice] = [new Dice(seed), new Dice(seed + 1)];
  const trials: Trial[] = [];
  const faults: Record<string, number> = {};
  let striking = Promise.resolve();
  // A waiting command starts an engine of which nothing is left.
  world.start(['watch']);

  async function caller() {
    let previous: RoundView | undefined;
    while (trials.length < rounds) {
      const number = trials.length + 1;
      const answer = `## Answer ${number}\n\n${`Line ${number}, with \`code_${number}\` and é🙂.\n`.repeat(1 + dice.below(6))}\nEnd of ${number}.`;
      const parent = previous?.state === 'captured' && dice.below(3) === 0 ? previous : undefined;
      const provider = parent?.provider ?? SITES[number % SITES.length]!;
      const output = join(world.folder, `answers/${number}.md`);
      const trial: Trial = { provider, prompt: `Storm ${number}.`, answer, output };
      trials.push(trial);
      if (parent && dice.below(4) === 0) goOnElsewhere(world, parent);
      world.site.script(trial.prompt, { answer });
      world.site.set(
        {
          skin: dice.pick(['shell', 'classic'] as const),
          wire: dice.pick(['delta', 'delta', 'handoff', 'novel'] as const),
        },
        'chatgpt',
      );
      if (number % ROUNDS_A_FAULT === 1) {
        // Faults follow one another without waiting for the engine to recover, but the next rounds wait for the last fault.
        const last = striking;
        striking = last.then(async () => {
          await sleep(faultDice.below(700));
          const name = fault?.(world) ?? (await strike(world, faultDice));
          faults[name] = (faults[name] ?? 0) + 1;
        });
        await last;
      }
      const settled = ask(world, trial, dice, parent?.id).then((id) => world.settled((trial.id = id)));
      previous = trial.round = await withTimeout(LOST_AFTER_MS, trial.prompt, settled).catch(
        (error) => void (trial.failure = String(error)),
      );
      onProgress?.(number);
    }
  }

  try {
    await Promise.all(Array.from({ length: CALLERS }, caller));
    await striking;
    const findings = judge(world, trials);
    const troubled = Object.values(findings)
      .flat()
      .map((line) => line.split(' ')[2]!);
    const log = world
      .logTail(1e6)
      .split('\n')
      .filter((line) => troubled.some((id) => line.includes(id)));
    const sends = Object.fromEntries(
      SITES.map((name) => [name, world.site.ledger.filter(({ site }) => site === name).length]),
    );
    const timelines = await Promise.all(trials.flatMap(({ id }) => (id ? world.timeline(id) : [])));
    const warm = Object.fromEntries(
      ['kept', 'preloaded'].map((kind) => [kind, timelines.flat().filter(({ detail }) => detail === kind).length]),
    );
    return { rounds, seed, sends, warm, faults, ...findings, log };
  } finally {
    await world.stop();
  }
}
