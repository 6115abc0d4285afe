import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import type { RoundEvent } from '../../machines/round/events.ts';
import type { Step } from '../../machines/round/record.ts';
import { advance } from '../../src/store/advance.ts';
import { openStore, type Store } from '../../src/store/connection.ts';
import { loadRound } from '../../src/store/records.ts';
import { freshImage } from '../artifacts/support.ts';
import type { World } from '../support/world.ts';
import { startRun } from '../workflows/support.ts';
import {
  jsonOf,
  stockArchive,
  stockFeatures,
  stockUnfinishedSheet,
  until,
  type Fates,
  type Features,
} from './stock-features.ts';

export interface Stock {
  fates: Fates;
  /** In the caller's folder. */
  files: Record<string, string>;
  /** A later engine that is asked these again must find what they made, and send nothing. */
  repeats: { lines: string[][]; calls: [command: string, input: object][] };
  /** The first release had none of these. */
  features?: Features;
}

const FIRST = 'Captured, with files: naïve 日本語 🌊.';

const files = {
  'notes.txt': 'Attached.\r\n',
  'batch.jsonl': '"First of a batch."\n"Second of a batch."\n',
  'cities.csv': 'City;Country\r\nOslo;Norway\r\n',
};
const keyed = ['ask', FIRST, '--file', 'notes.txt', '--key', 'first', '--label', 'pinned', '--json'];
const batch = ['ask', '--batch', 'batch.jsonl', '--output-dir', 'answers'];
const sheet = ['ask', 'Describe %{City}.', '--batch', 'cities.csv'];
const archived = ['ask', 'Archived.', '--key', 'archived'];
const panel = ['ask', 'A panel.', '--provider', 'chatgpt,claude', '--judge', 'chatgpt', '--key', 'panel', '--json'];
const asking = [{ tool: 'ask', args: { prompt: 'Of a run.', provider: 'gemini' } }];
const repeats: Stock['repeats'] = {
  lines: [keyed, batch, sheet, panel, archived],
  calls: [
    ['ask', { prompt: 'Left coolingDown.', provider: 'claude' }],
    ['do', { definition: { steps: asking }, step_delay: 0, folder: '/' }],
  ],
};

async function reaches(world: World, id: string, wanted: string): Promise<void> {
  await until(async () => {
    const { step, state } = await world.call('status', { id });
    return step === wanted || state === wanted;
  }, `${id} is ${wanted}`);
}

/** What the engine comes to by itself, and stays in. */
async function stockSettled(world: World, fates: Fates) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(world.folder, name), text);
  const image = world.site.products.image({ bytes: freshImage() });
  world.site.script(FIRST, { steps: [image, { kind: 'text', text: `You said: ${FIRST}\n\nMARKER` }] });
  const { id, artifacts, warnings } = (await world.surf(keyed)).json;
  if (artifacts.length === 0) throw new Error(`The image was not kept: ${warnings}`);
  fates[id] = { state: 'captured', prompt: FIRST, sends: 0 };

  fates[(await world.surf(panel)).json.id] = { state: 'captured' };
  for (const line of [batch, sheet]) await jsonOf(world, line);

  await world.call('account', { action: 'pause', provider: 'gemini' });
  const features = await stockFeatures(world, fates);
  await world.call('do', { workflow: 'sleep 1ms', cron: '0 0 29 2 *', timezone: 'UTC', label: 'leap', folder: '/' });
  const run = async (steps: object[], state: string, fate = state) => {
    const id = await startRun(world, steps, { folder: '/' });
    await reaches(world, id, state);
    fates[id] = { state: fate };
    return id;
  };
  await run([{ sleep: 0 }], 'completed');
  await run([{ tool: 'status', args: { id: 'r_0000000000000000' } }], 'failed');
  await world.call('cancel', { id: await run([{ approve: 'Never?' }], 'needs_human', 'cancelled') });
  await run([{ approve: 'Go on?' }, { sleep: 0 }], 'needs_human', 'completed');
  const waiting = await run(asking, 'waiting');
  fates[waiting] = { state: 'completed', prompt: 'Of a run.', sends: 1 };
  await world.call('backup', { file: join(world.paths.home, 'backup.jsonl') });
  // After the backup, which would hold the output's path.
  const { files: written, outputs } = await stockUnfinishedSheet(world, fates);
  await run([{ sleep: '4s' }], 'sleeping', 'completed');
  return { firstId: id, written, features: { ...features, outputs } };
}

/** With the worker frozen, the daemon admits rounds and this commits the events that a worker would. */
async function stockFleeting(world: World, store: Store, fates: Fates, firstId: string): Promise<void> {
  const roundOf = async (id: string) => (await loadRound(store, id)).round;
  const admit = async (step: Step, input: object = {}, command = 'ask') => {
    const prompt = `Left ${step}.`;
    const { id } = await world.call(command, { prompt, request_id: crypto.randomUUID().replaceAll('-', ''), ...input });
    await reaches(world, id, 'leasing');
    fates[id] = { state: 'captured', prompt, sends: 1 };
    return id;
  };
  const drive = async (id: string, ...events: RoundEvent[]) => {
    for (const event of [{ type: 'leased' } as const, ...events]) {
      const { outcome } = await advance(store, id, event);
      if (outcome !== 'committed') throw new Error(`${fates[id]!.prompt} ${event.type}: ${outcome}`);
    }
  };
  const armed: RoundEvent[] = [{ type: 'page.ready' }, { type: 'latch.armed', latchId: 'latch' }];
  const blocked = (code: Extract<RoundEvent, { type: 'blocked' }>['problem']['code']): RoundEvent => ({
    type: 'blocked',
    problem: { code, message: 'The site said so.' },
  });

  // The deadline has passed by the first test, as it will have by every later one.
  const sent = async (step: Step, ...events: RoundEvent[]) => {
    const id = await admit(step, { deadline: '1s' });
    const [{ prompt }, { request }, first] = [fates[id]!, await roundOf(id), await roundOf(firstId)];
    const text = world.sends(FIRST)[0]!.text.replace(FIRST, prompt!).replace(first.request.sentinel, request.sentinel);
    const answer = { kind: 'text', text: `You said: ${prompt}\n\n${request.sentinel}` } as const;
    const seeded = world.site.seed([{ prompt: text, updates: [answer, { kind: 'end', how: 'stop' }] }]);
    const conversation = { id: seeded.id, url: `https://chatgpt.com/c/${seeded.id}` };
    await drive(id, ...armed, { type: 'delivery.proven', conversation }, ...events);
    fates[id]!.sends = 0;
  };
  await sent('awaiting');
  await sent('capturing', { type: 'answer.finished' });
  await sent('recovering', { type: 'page.lost' });

  await admit('leasing');
  await drive(await admit('preflight'));
  const [rolling, failed, cancelled, parked, sending] = [
    await admit('rollingOver', { id: firstId }, 'follow'),
    await admit('failed'),
    await admit('cancelled'),
    await admit('needsHuman'),
    await admit('sending'),
  ];
  await drive(rolling, blocked('conversation_full'));
  await drive(failed, blocked('send_not_accepted'));
  await world.call('cancel', { id: cancelled });
  await drive(sending, ...armed);
  await drive(parked, blocked('signed_out'));
  Object.assign(fates[failed]!, { state: 'failed', sends: 0 });
  Object.assign(fates[cancelled]!, { state: 'cancelled', sends: 0 });
  // Its tab is gone, so nobody can tell whether the prompt went.
  Object.assign(fates[sending]!, { state: 'needs_human', sends: 0 });

  const claude = { provider: 'claude' };
  const [preparing, cooling] = [await admit('preparing', claude), await admit('coolingDown', claude)];
  await drive(preparing, { type: 'page.ready' });
  await world.call('account', { action: 'pause', ...claude });
  await drive(cooling, blocked('rate_limited'));
}

/** Starts the engine, fills its home with a round and a run in each state and more, and leaves its worker frozen. */
export async function stock(world: World): Promise<Stock> {
  const fates: Fates = {};
  await stockArchive(world, archived);
  await world.surf(['up']);
  const { firstId, written, features } = await stockSettled(world, fates);
  world.signal('worker', 'SIGSTOP');
  fates[await startRun(world, [{ sleep: 1 }], { folder: '/' })] = { state: 'completed' };
  const store = openStore({ redisUrl: null }, world.paths, pino({ enabled: false }));
  await stockFleeting(world, store, fates, firstId).finally(() => store.disconnect());
  return { fates, files: { ...files, ...written }, repeats, features };
}
