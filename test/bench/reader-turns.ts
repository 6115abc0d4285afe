import {
  connectFrame,
  httpTurn,
  perplexity,
  protobuf,
  sparse,
  wholeTurns,
  type Turn,
} from '../providers/site-streams.ts';

const json = JSON.stringify;
const event = (name: string, value: unknown) => `event: ${name}\ndata: ${json(value)}\n\n`;

function chatGpt(prompt: string, pieces: string[]): Turn {
  const message = { id: 'm', author: { role: 'assistant' }, content: { content_type: 'text', parts: [''] } };
  const edit = (o: string, p: string, v: unknown) => event('delta', { o, p, v });
  const body = json({ messages: [{ id: 'u', content: { parts: [prompt] } }] });
  return httpTurn('chatgpt', 'https://chatgpt.com/backend-api/f/conversation', body, [
    event('delta_encoding', 'v1'),
    event('delta', { o: 'add', p: '', c: 0, v: { message: { ...message, status: 'in_progress', end_turn: null } } }),
    ...pieces.map((piece) => edit('append', '/message/content/parts/0', piece)),
    edit('replace', '/message/status', 'finished_successfully'),
    edit('replace', '/message/end_turn', true),
    'data: [DONE]\n\n',
  ]);
}

function claudeCompletion(prompt: string, pieces: string[]): Turn {
  const typed = (type: string, rest = {}) => event(type, { type, ...rest });
  return httpTurn('claude', 'https://claude.ai/api/organizations/o/chat_conversations/c/completion', json({ prompt }), [
    typed('message_start', { message: { uuid: 'a', model: 'opus' } }),
    typed('content_block_start', { index: 0, content_block: { type: 'text' } }),
    ...pieces.map((text) => typed('content_block_delta', { index: 0, delta: { type: 'text_delta', text } })),
    typed('message_delta', { delta: { stop_reason: 'end_turn' } }),
    typed('message_stop'),
  ]);
}

function claudeTimeline(prompt: string, pieces: string[]): Turn {
  const rpc = 'https://claude.ai/claudeai-rpc/anthropic.bard.api.v1alpha.ConversationService';
  const answer = (more = {}) => sparse({ 0: 'a', 2: 2, 10: 'u', ...more });
  const events = [
    { 0: sparse({ 0: 1, 2: answer(), 3: ['g', 'a', 0, 1], 4: sparse({ 0: 'b', 1: 'g', 9: [2] }) }) },
    ...pieces.map((piece) => ({ 1: ['b', piece] })),
    { 0: sparse({ 2: answer({ 5: 1, 6: 1 }) }) },
  ];
  const chunks = events.map((one, version) => connectFrame(protobuf([sparse({ ...one, 9: `v${version}` })])));
  const body = Buffer.from(
    protobuf([
      [null, 'c'],
      ['u', 'a', prompt],
    ]),
  );
  const turn = httpTurn('claude', `${rpc}/PerformAction`, body, []);
  const source = { via: 'http', isSend: false, method: 'POST', url: `${rpc}/StreamTimeline` } as const;
  return { ...turn, streams: [...turn.streams, { source, chunks }] };
}

function deepSeek(prompt: string, pieces: string[]): Turn {
  const edit = (value: object) => `data: ${json(value)}\n\n`;
  const fragments = [{ id: 1, type: 'RESPONSE', content: '' }];
  return httpTurn(
    'deepseek',
    'https://chat.deepseek.com/api/v0/chat/completion',
    json({ chat_session_id: 'c', prompt }),
    [
      event('ready', { request_message_id: 1, response_message_id: 2 }),
      edit({ v: { response: { message_id: 2, status: 'WIP', fragments } } }),
      edit({ p: 'response/fragments/-1/content', o: 'APPEND', v: '' }),
      ...pieces.map((v) => edit({ v })),
      edit({ p: 'response/status', o: 'SET', v: 'FINISHED' }),
    ],
  );
}

/** Deep Research replaces its whole report with each patch. */
function perplexityReport(prompt: string, pieces: string[]): Turn {
  const assets = (source_content: string) => ({ assets: [{ research_report: { source_content } }] });
  const patch = (path: string, value: unknown) =>
    perplexity.entry([
      {
        intended_usage: 'unified_assets',
        diff_block: { field: 'unified_assets_block', patches: [{ op: 'replace', path, value }] },
      },
    ]);
  let text = '';
  return perplexity.turn(prompt, [
    patch('', assets('')),
    ...pieces.map((piece) => patch('/assets/0/research_report/source_content', (text += piece))),
    perplexity.last([{ intended_usage: 'unified_assets', unified_assets_block: assets(text) }]),
  ]);
}

/** For every reader, a turn whose answer comes in these pieces. */
export const turns: typeof wholeTurns = {
  ChatGPT: chatGpt,
  'Claude, timeline': claudeTimeline,
  'Claude, completion': claudeCompletion,
  DeepSeek: deepSeek,
  ...wholeTurns,
  'Perplexity, report': perplexityReport,
};
