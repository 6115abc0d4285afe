import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { httpOf } from '../http/support.ts';
import type { World } from '../support/world.ts';
import { startRun } from '../workflows/support.ts';

/** What becomes of a round or a run in a later engine, once its account is resumed and its question approved. */
interface Fate {
  state: string;
  prompt?: string;
  /** How often the site is then sent that prompt. */
  sends?: number;
}

/** By id. */
export type Fates = Record<string, Fate>;

/** How a later engine must behave, for what is stored beside rounds and runs. */
export interface Features {
  /** Command lines, each with the JSON that it must go on giving. */
  readings: { line: string[]; json: unknown }[];
  /** Command lines that must succeed once the unfinished work has ended. */
  afterwards: string[][];
  /** The files that unfinished batches must then have written. */
  outputs: Record<string, string>;
  /** A chat request whose client went away. Its repeat must get the same round. */
  abandonedChat: { body: object; id: string };
  /** A chat history that must go on as a follow-up of its last answer. */
  continuedChat: { body: object; parentId: string };
}

/** The caller whose `last` is pinned. */
export const session = { env: { SURF_SESSION: 'pinned' } };

export async function until(isSo: () => Promise<unknown>, what: string): Promise<void> {
  for (const limit = Date.now() + 60_000; Date.now() < limit; await sleep(30)) if (await isSo()) return;
  throw new Error(`It did not come about that ${what}.`);
}

export async function jsonOf(world: World, line: string[], options = {}): Promise<any> {
  const ended = await world.surf([...line, '--json'], options);
  if (ended.code) throw new Error(`surf ${line.join(' ')}: ${ended.stdout}${ended.stderr}`);
  return ended.json;
}

export async function postChat(world: World, body: object, signal?: AbortSignal): Promise<Response> {
  const { origin, bearer } = await httpOf(world);
  return fetch(`${origin}/v1/chat/completions`, {
    method: 'POST',
    headers: bearer,
    body: JSON.stringify(body),
    signal,
  });
}

/** Starts an engine that archives at once, and stops it when a round and a run have left Redis. */
export async function stockArchive(world: World, keyed: string[]): Promise<void> {
  const env = { SURF_ARCHIVE_AFTER_DAYS: '0' };
  await world.surf(['up'], { env });
  const { id } = await jsonOf(world, keyed, { env });
  const run = await startRun(world, [{ approve: 'Archived?' }], { folder: '/' });
  await world.call('cancel', { id: run });
  await until(
    async () => !(await world.redis().exists(`{surf}:round:${id}`, `{surf}:run:${run}`)),
    'both are archived',
  );
  await world.surf(['down']);
}

/** Rounds with citations, a value, a repair and another site's transcript. The last is the session's `last`. */
async function stockAnswers(world: World): Promise<void> {
  const schema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
  const repair = 'The answer cannot be used.';
  world.site.script('A value.', { answer: '{"n": "one"}' });
  world.site.script(repair, { answer: '```json\n{"n": 1}\n```' });
  await world.settled(await world.ask('A value.', { schema }));

  world.site.script('Cited.', { answer: 'Tides follow the moon. [Almanac](https://almanac.example/tides)' });
  const { id } = await jsonOf(world, ['ask', 'Cited.', '--provider', 'claude']);
  await jsonOf(world, ['follow', id, 'Elsewhere.', '--provider', 'chatgpt'], session);
}

/** A recording, and the playbook that is made of it. */
async function stockPlaybook(world: World): Promise<string> {
  const options = { env: { SURF_SESSION: 'recorded' } };
  const run = (line: string) => jsonOf(world, line.split(' '), options);
  await run('go https://chatgpt.com/');
  await run('pb record start chat --op read --network');
  await run('go https://chatgpt.com/?pinned');
  await run('page.text');
  const { record } = await run('pb record stop');
  await run(`pb save --from-record ${record.id}`);
  await run('session.close');
  return record.id;
}

/** One chat request that is answered, and one to the paused site whose client goes away. */
async function stockChats(world: World, fates: Fates): Promise<Pick<Features, 'abandonedChat' | 'continuedChat'>> {
  const asked = { role: 'user', content: 'A chat.' };
  const answered = await postChat(world, { model: 'chatgpt', messages: [asked] });
  const { choices } = (await answered.json()) as any;
  const messages = [asked, { role: 'assistant', content: choices[0].message.content }, { ...asked, content: 'More.' }];

  const prompt = 'An abandoned chat.';
  const body = { model: 'gemini', messages: [{ ...asked, content: prompt }] };
  const leaving = new AbortController();
  const waiting = postChat(world, body, leaving.signal).catch(() => {});
  const queued = async () => (await world.call('rounds', { provider: 'gemini' })).rounds[0]?.id;
  await until(queued, 'the chat request is queued');
  leaving.abort();
  await waiting;
  const id = await queued();
  fates[id] = { state: 'captured', prompt, sends: 1 };
  return {
    abandonedChat: { body, id },
    continuedChat: { body: { model: 'chatgpt', messages }, parentId: answered.headers.get('x-request-id')! },
  };
}

/** A run that failed, was corrected, and now waits for a person. */
async function stockCorrection(world: World, fates: Fates): Promise<void> {
  const id = await startRun(world, [{ tool: 'status', args: { id: 'r_1111111111111111' } }], { folder: '/' });
  await world.call('result', { id, wait: true });
  await world.call('resume', { id, definition: { steps: [{ approve: 'Corrected?' }, { sleep: 0 }] } });
  await world.call('result', { id, wait: true });
  fates[id] = { state: 'completed' };
}

/** Stores one of each thing that is neither a plain round nor a plain run. Gemini's account must be paused. */
export async function stockFeatures(world: World, fates: Fates): Promise<Omit<Features, 'outputs'>> {
  writeFileSync(join(world.paths.home, 'policy.json'), JSON.stringify({ deniedOrigins: ['bank.example'] }));
  await stockAnswers(world);
  await stockCorrection(world, fates);
  const chats = await stockChats(world, fates);
  const recording = await stockPlaybook(world);
  await jsonOf(world, ['remote', 'authorize', 'laptop', '--scope', 'rounds', '--output', 'laptop.json']);

  const readings: Features['readings'] = [];
  for (const words of ['status last', 'remote list', 'pb ops chat', `pb record status ${recording}`]) {
    const line = words.split(' ');
    readings.push({ line, json: await jsonOf(world, line, session) });
  }
  const afterwards = [`pb save --from-record ${recording}`, 'use chat read'].map((words) => words.split(' '));
  return { readings, afterwards, ...chats };
}

/** A sheet whose row waits for the paused site. Returns its output as it is now, and as it must become. */
export async function stockUnfinishedSheet(world: World, fates: Fates) {
  const [output, prompt] = ['towns-out.csv', 'Describe Bern.'];
  writeFileSync(join(world.folder, 'towns.csv'), 'Town\nBern\n');
  const line = ['ask', 'Describe %{Town}.', '--batch', 'towns.csv', '--output', output, '--provider', 'gemini'];
  const { id } = await jsonOf(world, [...line, '--detach']);
  const { rows } = await world.call('batch.rows', { id });
  fates[rows[0].id] = { state: 'captured', prompt, sends: 1 };
  const read = async () => readFileSync(join(world.folder, output), 'utf8');
  await until(() => read().catch(() => false), 'the sheet is written');
  return { files: { [output]: await read() }, outputs: { [output]: `Town,answer\nBern,You said: ${prompt}\n` } };
}
