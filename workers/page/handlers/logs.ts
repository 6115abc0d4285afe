import { setTimeout as sleep } from 'node:timers/promises';
import { consoleOf, redactMessage } from '../../../src/browser/sessions/inspect/console-log.ts';
import { curlOf, harOf } from '../../../src/browser/sessions/inspect/har.ts';
import { networkOf, type Exchange, type NetworkLog } from '../../../src/browser/sessions/inspect/network-log.ts';
import {
  shortenBodies,
  detailOf,
  matches,
  summaryOf,
  totalsOf,
} from '../../../src/browser/sessions/inspect/requests.ts';
import type { RingBuffer } from '../../../src/browser/sessions/inspect/ring-buffer.ts';
import { redactorFor, type Redactor } from '../../../src/browser/sessions/inspect/redactor.ts';
import { visibleUnder } from '../../../src/browser/sessions/provenance.ts';
import { SurfError } from '../../../src/base/errors.ts';
import type { ParsedInputOf } from '../../../src/contract/index.ts';
import { levels, type ListedRequest, type Message, type RequestDetail } from '../../../src/contract/page/logs-views.ts';
import type { logCommands } from '../../../src/contract/page/logs.ts';
import { writePrivately } from '../../../src/base/files.ts';
import { truncate } from '../truncate.ts';
import type { PageCall, PageHandlers } from '../page-call.ts';

type Watch = Omit<ParsedInputOf<'console'>, 'level'>;

const isWatch = ({ stream, reload, duration }: Watch): boolean => stream || reload || duration !== undefined;

/** A log's items, less those from a page that the caller's policies refuse. */
const visibleIn = <Item extends object>(log: RingBuffer<Item>, { task }: PageCall): Item[] =>
  log.items.filter(visibleUnder(task.policies));

/** Returns the whole log or, for a watch, the items that arrive during it. `tell` is given each item of a stream. */
async function observe<Item extends object>(
  log: RingBuffer<Item>,
  input: Watch,
  call: PageCall,
  tell: (item: Item) => void,
) {
  const { page, signal, timeoutMs } = call;
  if (!isWatch(input)) return visibleIn(log, call);
  if (input.clear) log.clear();
  const before = new Set(log.items);
  const isVisible = visibleUnder(call.task.policies);
  const following = input.stream && log.follow((item) => isVisible(item) && tell(item), signal);
  if (input.stream) call.warn('Streaming. End it with Ctrl-C.');
  if (input.reload) await page.reload({ timeout: timeoutMs });
  call.endTurn();
  await (input.duration === undefined ? following : sleep(input.duration, undefined, { signal }));
  return visibleIn(log, call).filter((item) => !before.has(item));
}

/** The newest items that fit the limits, and always at least one. */
function newest<Item, View>(items: Item[], viewOf: (item: Item) => View, input: Watch) {
  const views: View[] = [];
  let [earlier, bytes] = [input.stream ? 0 : Math.max(0, items.length - input.skip), 0];
  for (; earlier > 0 && views.length < input.limit; earlier--) {
    const view = viewOf(items[earlier - 1]!);
    bytes += Buffer.byteLength(JSON.stringify(view));
    if (bytes > input.max_bytes && views.length > 0) break;
    views.unshift(view);
  }
  return { views, earlier, next_skip: earlier > 0 ? input.skip + views.length : null };
}

function listedRequestOf(exchange: Exchange, redactor: Redactor, input: ParsedInputOf<'network'>): ListedRequest {
  if (!input.verbose && input.body === undefined) return summaryOf(exchange, redactor);
  const detail = shortenBodies(detailOf(exchange, redactor));
  return input.verbose
    ? detail
    : { ...summaryOf(exchange, redactor), body: detail.body, body_state: detail.body_state };
}

async function settledLog({ tab }: PageCall): Promise<NetworkLog> {
  await networkOf(tab).settled();
  return networkOf(tab);
}

async function findRequest(input: ParsedInputOf<'network.get'>, call: PageCall): Promise<RequestDetail> {
  const { id } = input;
  const exchange = visibleIn(await settledLog(call), call).find((one) => one.id === id || one.id === `req-${id}`);
  if (!exchange) throw new SurfError('unknown_request', `Tab ${call.tabId} has no record of the request ${id}.`);
  return detailOf(exchange, await redactorFor(call.tab, input));
}

const withoutBody: Partial<Record<RequestDetail['body_state'], string>> = {
  pending: 'has not ended',
  skipped: 'is of a kind that was not being kept',
  too_large: 'is too large to keep',
  evicted: 'has made way for newer ones',
  unavailable: 'was not given to us by the browser',
};

export const logHandlers: PageHandlers<typeof logCommands> = {
  async console(input, call) {
    const log = consoleOf(call.tab);
    const isWanted = ({ level }: Message): boolean => levels.indexOf(level) >= levels.indexOf(input.level ?? 'debug');
    const redactor = await redactorFor(call.tab, input);
    const seen = await observe(log, input, call, (one) => isWanted(one) && call.update(redactMessage(one, redactor)));
    const { views: messages, ...paging } = newest(seen.filter(isWanted), (one) => redactMessage(one, redactor), input);
    const { dropped } = log;
    if (input.clear && !isWatch(input)) log.clear();
    return { messages, ...paging, dropped };
  },

  async network(input, call) {
    const log = networkOf(call.tab);
    const { mode, perBody, perTab } = log.policy;
    log.policy = {
      mode: input.body_mode ?? mode,
      perBody: input.per_body_bytes ?? perBody,
      perTab: input.total_body_bytes ?? perTab,
    };
    const redactor = await redactorFor(call.tab, input);
    const framesBefore = new Set(isWatch(input) ? log.frames.items : []);
    const tell = (one: Exchange) => matches(one, input) && call.update(listedRequestOf(one, redactor, input));
    const seen = (await observe(log, input, call, tell)).filter((one) => matches(one, input));
    await log.settled();
    if (input.har) await writePrivately(input.har, JSON.stringify(harOf(seen.map((one) => detailOf(one, redactor)))));
    const { views: requests, ...paging } = newest(seen, (one) => listedRequestOf(one, redactor, input), input);
    const frames = newest(
      input.ws ? visibleIn(log.frames, call).filter((frame) => !framesBefore.has(frame)) : [],
      (frame) => ({ ...frame, url: frame.url && redactor.text(frame.url), text: redactor.text(frame.text) }),
      { ...input, skip: 0, limit: Infinity },
    ).views;
    const { dropped } = log;
    if (input.clear && !isWatch(input)) log.clear();
    return { requests, ...(input.ws && { frames }), har: input.har, ...paging, dropped };
  },

  'network.get': async (input, call) => shortenBodies(await findRequest(input, call)),
  'network.curl': async (input, call) => ({ command: curlOf(await findRequest(input, call)) }),

  async 'network.body'(input, call) {
    const { id, body, body_state, body_encoding } = await findRequest(input, call);
    const why = withoutBody[body_state];
    if (why) throw new SurfError('body_not_kept', `The body of ${id} ${why}.`, { details: { body_state } });
    return { ...truncate(body ?? '', input), body_encoding, body_state };
  },

  async 'network.origins'(_, call) {
    const items = visibleIn(networkOf(call.tab), call);
    const of = items.map(({ url }) => URL.parse(url)?.origin ?? '');
    const origins = [...new Set(of)].map((origin) => ({
      origin,
      ...totalsOf(items.filter((_one, index) => of[index] === origin)),
    }));
    return { origins: origins.toSorted((one, other) => other.requests - one.requests) };
  },

  async 'network.stats'(_, call) {
    const log = await settledLog(call);
    const [{ since, dropped, bodyBytes, policy }, items] = [log, visibleIn(log, call)];
    return {
      since,
      ...totalsOf(items),
      pending: items.filter(({ duration_ms }) => duration_ms === null).length,
      dropped,
      body_bytes: bodyBytes,
      body_mode: policy.mode,
      per_body_bytes: policy.perBody,
      total_body_bytes: policy.perTab,
    };
  },

  async 'network.export'(input, call) {
    const [log, redactor] = await Promise.all([settledLog(call), redactorFor(call.tab, input)]);
    const requests = visibleIn(log, call)
      .filter((one) => matches(one, input))
      .map((one) => detailOf(one, redactor));
    const values = input.har || input.output.endsWith('.har') ? [harOf(requests)] : requests;
    await writePrivately(input.output, values.map((value) => `${JSON.stringify(value)}\n`).join(''));
    return { path: input.output, requests: requests.length };
  },

  async 'network.clear'(_, { tab }) {
    const cleared = networkOf(tab).items.length;
    networkOf(tab).clear();
    return { cleared };
  },
};
