import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { SENTINEL_REQUEST } from '../../machines/round/sentinel.ts';
import { scenarioOf } from './scenarios.ts';

export const COMPLETIONS_PATH = '/v1/chat/completions';

const TOKEN_GAP_MS = 20;

interface Message {
  role: string;
  content: string | { text?: string }[];
}

/** A model with OpenAI's streaming API. It plays the scenario that a word in the prompt names. */
export class MockModel {
  /** Every prompt received, with the sentinel that it asked for. */
  readonly ledger: { prompt: string; sentinel: string }[] = [];

  /** How long a finished reply stays open. */
  closesAfterMs = 0;

  /** Answers a request to `COMPLETIONS_PATH`. */
  readonly handle = (request: IncomingMessage, response: ServerResponse): void => {
    this.reply(request, response).catch((error: Error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(400).end(`This is no chat completion request: ${error.message}`);
    });
  };

  private async reply(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { messages } = (await json(request)) as { messages: Message[] };
    const { content } = messages.findLast(({ role }) => role === 'user')!;
    const prompt = typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join('');
    const sentinel = prompt.split(SENTINEL_REQUEST)[1]?.trim() ?? '';
    const id = `chatcmpl-${this.ledger.push({ prompt, sentinel })}`;

    const closed = new AbortController();
    response.on('close', () => closed.abort());
    const head = { id, object: 'chat.completion.chunk', created: Math.floor(Date.now() / 1000), model: 'mock' };
    const send = (delta: object, finish_reason: string | null = null): void =>
      void response.write(`data: ${JSON.stringify({ ...head, choices: [{ index: 0, delta, finish_reason }] })}\n\n`);

    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' });
    send({ role: 'assistant', content: null });
    for (const step of scenarioOf(prompt).steps(sentinel)) {
      await sleep(TOKEN_GAP_MS, undefined, closed);
      if (step === 'cut') return void response.destroy();
      if ('pauseMs' in step) await sleep(step.pauseMs, undefined, closed);
      else send(step);
    }
    send({}, 'stop');
    response.write('data: [DONE]\n\n');
    await sleep(this.closesAfterMs, undefined, closed);
    response.end();
  }
}
