import { randomUUID } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Round } from '../../machines/round/record.ts';
import type { ProblemCode } from '../../machines/round/problems.ts';
import { eventually } from '../bench/measure.ts';
import { storeCopies } from '../bench/scale.ts';
import { writeLauncher } from '../support/browser.ts';
import { unprovenRound } from '../support/operator.ts';
import { startWorld, type World } from '../support/world.ts';

const HOUR_MS = 3_600_000;
const TOO_MANY = { status: 429, detail: 'Too many requests' };

const ANSWER = `## Use an outbox

Write the event **in the same transaction** as the order, and let a relay publish it afterwards.

| Approach | Lost events | Duplicates | Added latency |
| --- | --- | --- | ---: |
| Publish after commit | on a crash | none | 0 ms |
| Outbox, polled | none | possible | 250 ms |
| Outbox, from the log | none | possible | 20 ms |

\`\`\`sql
BEGIN;
INSERT INTO orders (id, total) VALUES ($1, $2);
INSERT INTO outbox (topic, body) VALUES ('order.placed', $3);
COMMIT;
\`\`\`

1. Give each event an id, so that consumers can drop a duplicate.
2. Delete rows from \`outbox\` only once the broker has confirmed them.`;

const SECOND_ANSWER = `Give **each database its own outbox**, and make the consumer idempotent:

\`\`\`ts
export async function handle(event: OrderPlaced, db: Database): Promise<void> {
  // A second delivery of the same event changes nothing.
  const { rowCount } = await db.query('INSERT INTO seen (id) VALUES ($1) ON CONFLICT DO NOTHING', [event.id]);
  if (rowCount === 1) await reserveStock(event.items, { retries: 3 });
}
\`\`\`

Avoid a two-phase commit: it makes each database wait for the other.`;

const earlierPrompts = [
  'Summarise this week’s incident reports',
  'Find the off-by-one in the pagination helper',
  'Draft release notes for 2.4 from these commits',
  'Explain this query plan, and suggest an index',
  'Write property tests for the date parser',
  'Which of these retries are unsafe to repeat?',
  'Translate the onboarding email into German',
];
const earlierFailures: ProblemCode[] = ['rate_limited', 'provider_error', 'rate_limited', 'answer_cut_off'];

/** A home with a name of its own, and room for a second profile. */
export async function startStudio() {
  const world = await startWorld({
    cold: true,
    times: { SURF_ACCOUNT_SPACING_SECONDS: '0', SURF_SENTINEL_GRACE_SECONDS: '600' },
    env: { SURF_PROFILE: 'studio', SURF_ACCOUNT_DAILY_BUDGET: '500' },
  });
  world.env.SURF_CHROME = writeLauncher(world.folder, world.site.browserFlags);
  mkdirSync(world.paths.home, { recursive: true, mode: 0o700 });
  writeFileSync(world.paths.machineName, 'studio\n');
  await world.surf(['up']);
  return Object.assign(world, { [Symbol.asyncDispose]: () => world.stop() });
}

/** A day cannot be waited for, so it is made of backdated copies of one round. */
function backdated(round: Round, number: number): Partial<Round> {
  const scatter = (salt: number) => Math.abs(Math.sin(number * salt) * 1e4) % 1;
  const day = number / 340;
  const createdAt = Math.round(round.createdAt - 4e5 - 23.5 * HOUR_MS * (day + 0.1 * Math.sin(7 * day)));
  const code = number % 17 === 3 ? earlierFailures[Math.floor(scatter(3) * earlierFailures.length)] : undefined;
  return {
    createdAt,
    updatedAt: createdAt,
    conversation: { ...round.conversation!, id: `earlier-${number}` },
    acceptedAt: createdAt + 1500,
    endedAt: Math.round(createdAt + 14_000 + 70_000 * scatter(7) ** 3 + 15_000 * scatter(11)),
    request: { ...round.request, title: earlierPrompts[number % earlierPrompts.length]!, label: 'nightly' },
    ...(code && { step: 'failed', answer: null, problem: { code, message: 'The site gave no whole answer.' } }),
  };
}

/** A busy hour on the simulated site. Returns the rounds that are worth a look. */
export async function stageScene(world: World) {
  const full = world.site.seed([{ prompt: 'Earlier', updates: [{ kind: 'end', how: 'stop' }] }], true);
  const question = 'How do I publish an event reliably when an order is saved?';
  world.site.script(question, { answer: ANSWER });
  world.site.set({ tokenDelayMs: 25 });
  const captured = await world.ask(question, {
    request_id: undefined,
    label: 'design',
    url: `https://chatgpt.com/c/${full.id}`,
  });
  await world.ended(captured);
  world.site.set({ tokenDelayMs: 0 });
  world.site.script('And with two databases?', { answer: SECOND_ANSWER });
  const followUp = await world.call('follow', { id: captured, prompt: 'And with two databases?', label: 'design' });
  await world.ended(followUp.id);
  await storeCopies(world, followUp.id, 340, (round, number) =>
    backdated({ ...round, request: { ...round.request, parentId: null } }, number),
  );

  const parked = await unprovenRound(world, 'Review the migration plan for the billing tables', { label: 'review' });

  // Profiles with one login would share the cooldown.
  const { userId } = world.site;
  world.site.userId = 'user-personal';
  await world.call('login', { provider: 'chatgpt', profile: 'personal' });
  const limited = 'Compare three ways to shard a time-series table';
  world.site.script(limited, { rejections: [TOO_MANY] });
  const cooling = await world.ask(limited, { profile: 'personal', label: 'research' });
  await eventually(async () => (await world.status(cooling)).step === 'coolingDown');
  await world.ask('List the open questions in this RFC', { profile: 'personal', label: 'research' });
  world.site.userId = userId;

  const running = [];
  for (const [prompt, length] of [
    ['Should the payment service publish its own events?', 410],
    ['Audit the lock order in the scheduler', 96],
  ] as const) {
    const steps = [
      { kind: 'text', text: ANSWER.slice(0, length) },
      { kind: 'pause', until: new Promise(() => {}) },
    ] as const;
    world.site.script(prompt, { steps: [...steps] });
    const id = await world.ask(prompt, { label: 'review' });
    await eventually(async () => (await world.status(id)).chars > 0);
    running.push(id);
  }
  return { captured, parked, cooling, running: running[0]! };
}

/** A conversation of long answers with code. Its last turn really ran, and the earlier ones are copies of that. */
export async function storeLongThread(world: World, turns: number) {
  const answerTo = (turn: number) => `Answer ${turn}.\n\n${`${ANSWER}\n\n${SECOND_ANSWER}\n\n`.repeat(8)}The end.`;
  const prompt = `Question ${turns}, of ${randomUUID()}`;
  world.site.script(prompt, { steps: [{ kind: 'text', text: answerTo(turns) }] });
  const { id: last } = await world.ended(await world.ask(prompt));
  const ids = Array.from({ length: turns - 1 }, () => randomUUID().replaceAll('-', ''));
  const earlier = (round: Round, number: number): Partial<Round> => ({
    id: ids[number]!,
    createdAt: round.createdAt - turns + number,
    request: { ...round.request, title: `Question ${number + 1}`, parentId: ids[number - 1] ?? null },
  });
  await storeCopies(world, last, ids.length, earlier, (number) => [`Question ${number + 1}`, answerTo(number + 1)]);
  return [...ids, last];
}

/** Queues a batch that asks `prompt` of each city, and gives its id. */
export async function queueCities(world: World, prompt: string, cities: string[], ...flags: string[]): Promise<string> {
  writeFileSync(join(world.folder, 'cities.csv'), `City\n${cities.join('\n')}\n`);
  const { json, stderr } = await world.surf(['ask', prompt, '--batch', 'cities.csv', '--detach', '--json', ...flags]);
  if (!json?.id) throw new Error(`The batch was not queued: ${stderr}`);
  return json.id;
}

/** A batch that is under way, with answers and failures of two causes. It is left paused. */
export async function stageBatch(world: World) {
  const account = { provider: 'claude', profile: 'studio' };
  const asked = (city: string) => `Describe ${city} in one sentence.`;
  const done = ['Lisbon', 'Kyoto', 'Nairobi', 'Oslo', 'Quito', 'Tbilisi'];
  for (const city of done) world.site.script(asked(city), { answer: `${city} is best seen on foot, in spring.` });
  for (const city of ['Kyoto', 'Quito'])
    world.site.script(asked(city), { steps: [{ kind: 'error', text: 'Something went wrong.' }] });
  const queue = (cities: string[]) =>
    queueCities(world, asked('%{City}'), cities, '--output', 'out.csv', '--provider', 'claude', '--profile', 'studio');
  await world.call('result', { id: await queue(done), wait: true });
  await world.call('account', { action: 'pause', ...account });
  const id = await queue([...done, 'Hanoi', 'Perth', 'Accra', 'Lima', 'Riga', 'Porto']);
  await world.call('cancel', { id: (await world.call('batch.rows', { id, state: 'queued' })).rows[0].id });
  return id;
}
