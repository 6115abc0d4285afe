import { numberOf, withLinks, withMarkers } from '../../citations.ts';
import type { Failure, Reply, Source } from '../../conversation.ts';
import { SEARCH, slugOf } from './field-values.ts';
import { cardOf, fail, isRejected, pageTurn } from './page-turns.ts';
import { asJson, request, requestJson } from './requests.ts';
import { readSse, SSE, toSse, type SseEvent } from './framings.ts';
import type { Answer, Chat, Client, Encoder, Json, Routes, Server, Wire } from './wire.ts';

const ASK = '/rest/sse/perplexity_ask';
const END: SseEvent = ['end_of_stream', {}];
const LIMITED = 'FREE_TIER_RATE_LIMITED';

const modelCode = (label: string | null): string =>
  label === 'Best' ? 'turbo' : slugOf(label).replaceAll(/[.-]/g, '');

const failed = ({ text, isLimit }: Failure): Json => ({
  status: 'failed',
  error_code: isLimit ? LIMITED : 'GENERIC_FAILED_RESPONSE',
  text,
});

/** A block's name, the field that holds it, and its value. */
type Block = [usage: string, field: string, value: Json];

const outright = ([usage, field, value]: Block): Json => ({ intended_usage: usage, [field]: value });

const patched = ([usage, field]: Block, patch: Json): Json => ({
  intended_usage: usage,
  diff_block: { field, patches: [patch] },
});

/** Sources are renumbered at the end, so the numbers that were streamed are not the final ones. */
const orderOf = ({ sources, reply }: Answer): Source[] => (reply.ending ? sources : sources.toReversed());

const numbered = (answer: Answer, text: string): string =>
  withMarkers(text, (source) => `[${numberOf(orderOf(answer), source)}]`);

/** In the newer replies the default model's answer is a step of a workflow, and there is no `ask_text`. */
const isWorkflow = ({ model }: Answer, isOlder: boolean): boolean => !isOlder && model === 'Best';

/** The blocks that hold the answer, with its text so far as one chunk. */
function textBlocks(answer: Answer, isOlder: boolean): Block[] {
  const { reply, isDrifted } = answer;
  const text = numbered(answer, reply.text);
  const [chunks, whole] = [
    { [isDrifted ? 'pieces' : 'chunks']: text ? [text] : [] },
    reply.ending && !isDrifted ? text : undefined,
  ];
  const item = (variant: string, fields: Json): Json => ({
    type: 'WORKFLOW_ITEM_TEXT',
    payload: { text_payload: { variant, ...fields } },
  });
  const steps = [
    { items: reply.notes.map((note) => item('thinking', { text: note })) },
    { items: [item('answer', { ...chunks, text: whole })] },
  ];
  const markdown = {
    progress: reply.ending ? 'DONE' : 'IN_PROGRESS',
    ...chunks,
    chunk_starting_offset: 0,
    answer: whole,
  };
  return isWorkflow(answer, isOlder)
    ? [['workflow_root', 'workflow_block', { steps }]]
    : ['ask_text_0_markdown', 'ask_text'].map((usage) => [usage, 'markdown_block', markdown]);
}

function blocksOf(answer: Answer, isOlder: boolean): Block[] {
  const { notes, research } = answer.reply;
  const results = orderOf(answer).map(({ title, url }) => ({ name: title, url, snippet: SEARCH.snippet }));
  const assets = research?.report
    ? [{ asset_type: 'RESEARCH_REPORT', research_report: { source_content: research.report } }]
    : [];
  return [
    ['plan', 'plan_block', { goals: notes.map((description) => ({ description })) }],
    ['web_results', 'web_result_block', { web_results: results }],
    ...assets.map((asset): Block => ['unified_assets', 'unified_assets_block', { assets: [asset] }]),
    ...textBlocks(answer, isOlder),
  ];
}

/** Every event repeats this. Its token must never reach a log. A stopped run is `COMPLETED` too. */
const envelopeOf = ({ id, conversation, turn, model, reply }: Answer): Json => ({
  backend_uuid: id,
  frontend_uuid: turn.id,
  thread_url_slug: conversation.id,
  query_str: turn.prompt,
  display_model: modelCode(model),
  attachments: (turn.cards ?? []).map(({ name }) => name),
  read_write_token: 'secret-read-write-token',
  reconnectable: true,
  status: reply.ending ? 'COMPLETED' : 'PENDING',
  text_completed: !!reply.ending && reply.ending !== 'interrupted',
  final_sse_message: !!reply.ending,
  ...(reply.failure && { ...failed(reply.failure), text_completed: false }),
});

const entryOf = (answer: Answer, isOlder: boolean): Json => ({
  ...envelopeOf(answer),
  blocks: blocksOf(answer, isOlder).map(outright),
});

function encoder(answer: Answer, isOlder: boolean): Encoder<SseEvent> {
  const event = (fields: Json): SseEvent[] => [['message', { ...envelopeOf(answer), ...fields }]];
  let [count, wasDrifted] = [0, false];
  function snapshot(): SseEvent[] {
    [count, wasDrifted] = [answer.reply.text ? 1 : 0, answer.isDrifted];
    const whole = (block: Block): Json =>
      isOlder ? outright(block) : patched(block, { op: 'replace', path: '', value: block[2] });
    return event({ blocks: blocksOf(answer, isOlder).map(whole) });
  }
  function text(value: string): SseEvent[] {
    if (answer.isDrifted !== wasDrifted) return snapshot();
    const [key, at] = [answer.isDrifted ? 'pieces' : 'chunks', count++];
    const path = `${isWorkflow(answer, isOlder) ? '/steps/1/items/0/payload/text_payload' : ''}/${key}/${at}`;
    const more = ([usage, field, block]: Block): Json =>
      isOlder
        ? outright([usage, field, { progress: 'IN_PROGRESS', [key]: [value], chunk_starting_offset: at }])
        : patched([usage, field, block], { op: 'add', path, value });
    return event({ blocks: textBlocks(answer, isOlder).map(more) });
  }
  return {
    start: snapshot,
    think: snapshot,
    text,
    cite: (words, source) => text(`${words}[${numberOf(orderOf(answer), source)}]`),
    research: snapshot,
    rewrite: snapshot,
    pose: (isPosing) => event({ isPosing }),
    fail: () => [...event({}), END],
    // `text_completed` comes early, and alone is not the end.
    end: () => [...event({ status: 'PENDING', final_sse_message: false }), ['message', entryOf(answer, isOlder)], END],
  };
}

function serve(server: Server): Routes {
  /** A follow-up names only the turn before it. */
  const threadOf = new Map<string, string>();
  const isOlder = (): boolean => server.conditions().transport !== 'newest';
  const encode = (answer: Answer): Encoder<SseEvent> => encoder(answer, isOlder());
  return {
    async [ASK](call) {
      const { query_str: text, params } = call.json();
      const conversationId = threadOf.get(params.last_backend_uuid);
      const outcome = await call.receive({
        id: params.frontend_uuid,
        text,
        conversationId,
        isNew: !conversationId,
        fileIds: params.attachments,
      });
      if (outcome && 'turn' in outcome) {
        threadOf.set(outcome.id, outcome.conversation.id);
        server.play(outcome, encode, call.stream(SSE, toSse));
      } else if (outcome?.isLimit) call.reply(200, SSE, toSse(['message', failed(outcome)]) + toSse(END));
      else if (outcome) call.replyJson({ detail: outcome.text }, outcome.status);
    },
    [`${ASK}/reconnect/(.+)`]: (call) =>
      server.play(server.answers(threadOf.get(call.params[0]!)!).at(-1)!, encode, call.stream(SSE, toSse), true),
    '/rest/thread/(.+)'(call) {
      const answers = server.answers(call.params[0]!);
      for (const { id } of answers) threadOf.set(id, call.params[0]!);
      call.replyJson({ status: 'success', entries: answers.map((answer) => entryOf(answer, isOlder())) });
    },
  };
}

/** Folds an event's blocks into those so far, which are kept by name. */
function merge(blocks: Json, { intended_usage: usage, diff_block: diff, ...fields }: Json): void {
  const [value]: Json[] = Object.values(fields);
  for (const { path, value: added } of diff?.patches ?? []) {
    const keys = `${usage}${path}`.split('/');
    const key = keys.pop()!;
    keys.reduce((node, name) => node[name], blocks)[key] = added;
  }
  if (diff) return;
  if (value.chunk_starting_offset > 0)
    (blocks[usage].chunks ?? blocks[usage].pieces).push(...(value.chunks ?? value.pieces));
  else blocks[usage] = value;
}

/** Reads an event, or a stored entry, into a reply. */
function readEvent(event: Json, blocks: Json, reply: Reply): void {
  for (const block of event.blocks ?? []) merge(blocks, block);
  if (event.error_code) return fail(reply, { text: event.text, isLimit: event.error_code === LIMITED });
  const { chunks, pieces = chunks } = blocks.ask_text ?? blocks.workflow_root.steps[1].items[0].payload.text_payload;
  const sources = blocks.web_results.web_results.map(({ name, url }: Json) => ({ title: name, url }));
  const report = blocks.unified_assets?.assets[0].research_report.source_content;
  Object.assign(reply, {
    text: withLinks(pieces.join(''), /\[(\d+)\]/g, (number) => sources[Number(number) - 1]),
    notes: blocks.plan.goals.map((goal: Json) => goal.description),
    research: report && { status: 'completed', report },
    posing: event.isPosing ?? reply.posing,
    ending: event.final_sse_message ? (event.text_completed ? 'stop' : 'interrupted') : null,
  });
}

function connect(chat: Chat): Client {
  let newest: string | undefined;
  async function follow(response: Response, reply: Reply): Promise<void> {
    const blocks = {};
    for await (const [name, event] of readSse(response)) {
      if (name === 'message') readEvent(event, blocks, reply);
      newest = event.backend_uuid ?? newest;
      if (event.thread_url_slug) chat.accept(event.thread_url_slug);
      chat.changed();
    }
  }
  return {
    async load() {
      const { entries } = await requestJson(
        `/rest/thread/${chat.conversationId}?with_schematized_response=true&version=2.18`,
      );
      newest = entries.at(-1)?.backend_uuid;
      return entries.map((entry: Json) => {
        const turn = pageTurn(
          entry.frontend_uuid,
          entry.query_str,
          entry.attachments.map((name: string) => cardOf(name)),
        );
        readEvent(entry, {}, turn.reply);
        return turn;
      });
    },
    async send({ id, prompt, cards, reply }) {
      const params = {
        model_preference: modelCode(chat.chosen().model),
        attachments: cards.map((card) => card.id),
        frontend_uuid: id,
        last_backend_uuid: newest,
      };
      const response = await chat.post(ASK, asJson({ params, query_str: prompt }));
      if (!(await isRejected(response, reply))) await follow(response, reply);
    },
    resume: async ({ reply }) => follow(await request(`${ASK}/reconnect/${newest}`, asJson({})), reply),
  };
}

/** Perplexity: server-sent events of named blocks. The newer form patches them, and the older gives them outright. */
export const perplexityBlocks: Wire = { serve, connect };
