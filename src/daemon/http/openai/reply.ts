import type { ServerResponse } from 'node:http';
import { finished } from 'node:stream/promises';
import { failure, type Failure } from '../../../base/errors.ts';
import { GrowingAnswer, PREAMBLE_CHARS } from '../../../base/growing-answer.ts';
import { tokensIn } from '../../../base/limits.ts';
import type { UpdateOf } from '../../../contract/index.ts';
import { resultTextOf } from '../../../contract/rounds/text.ts';
import type { RoundView } from '../../../contract/rounds/views.ts';
import { errorBody, errorHeaders } from '../openai-errors.ts';
import type { ChatRequest } from './request.ts';

const KEEP_ALIVE_MS = 15_000;

const rewritten = (id: string): Failure =>
  failure('answer_rewritten', 'The site changed text that had been streamed, so the deltas are not the answer.', {
    details: { id },
  });

/**
 * The reply to one chat request. Its headers wait as long as they may, since until then a failure can have its status,
 * and a client retries a lost connection. After that it is kept alive with bytes that every client skips.
 */
export class Reply implements Disposable {
  private readonly answer = new GrowingAnswer();
  private readonly created = Math.floor(Date.now() / 1000);
  private isGrowing = false;
  private timer: NodeJS.Timeout;

  constructor(
    private readonly response: ServerResponse,
    private readonly request: ChatRequest,
    private readonly id: string,
    private readonly silenceMs: number,
  ) {
    this.timer = setTimeout(() => this.keepAlive(), silenceMs);
  }

  /** Streams what a draft adds, once that is too long to be a preamble. */
  readonly update = (round: UpdateOf<'result'>): void => {
    if (!this.request.isStreamed) return;
    this.isGrowing ||= (round.draft?.length ?? 0) >= PREAMBLE_CHARS;
    const content = this.isGrowing && this.answer.add(round);
    if (content) this.sendChunk({ content });
  };

  /** Ends the reply with the answer. Returns whether that has gone out whole. */
  async succeed(round: RoundView): Promise<boolean> {
    const content = resultTextOf(round)!;
    const usage = this.usageOf(content);
    const surf = {
      round_id: round.id,
      conversation_url: round.conversation_url,
      model: round.model.observed,
      warnings: round.warnings,
    };
    if (!this.request.isStreamed) {
      const choice = {
        index: 0,
        message: { role: 'assistant', content, refusal: null },
        logprobs: null,
        finish_reason: 'stop',
      };
      return this.end(JSON.stringify({ ...this.headOf('chat.completion'), choices: [choice], usage, surf }));
    }
    const rest = this.answer.restOf(content);
    if (rest === null) return this.fail(rewritten(round.id), 500).then(() => false);
    if (rest) this.sendChunk({ content: rest });
    this.sendChunk({}, 'stop', { surf });
    if (this.request.wantsUsage) this.sendEvent({ ...this.headOf('chat.completion.chunk'), choices: [], usage });
    return this.end('data: [DONE]\n\n');
  }

  /** Ends the reply with a failure. Returns whether the client can tell what that was. */
  async fail(error: Failure, status: number): Promise<boolean> {
    const { response } = this;
    const body = JSON.stringify(errorBody(error, status));
    if (!response.headersSent) {
      response.writeHead(status, { 'Content-Type': 'application/json', ...errorHeaders(status) });
      return this.end(body);
    }
    if (this.request.isStreamed) return this.end(`data: ${body}\n\n`);
    // An SDK would take a whole body with status 200 for a success. A repeat of the request gets the real status.
    response.write(body, () => response.destroy());
    return false;
  }

  [Symbol.dispose](): void {
    clearTimeout(this.timer);
  }

  private headOf(object: string): object {
    return { id: `chatcmpl-${this.id}`, object, created: this.created, model: this.request.question.model };
  }

  /** An estimate, since no site counts tokens and some clients fail without them. */
  private usageOf(content: string): object {
    const prompt_tokens = tokensIn(Buffer.from(this.request.question.messages.map(({ text }) => text).join('')));
    const completion_tokens = tokensIn(Buffer.from(content));
    return { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens };
  }

  private begin(): void {
    if (this.response.headersSent) return;
    const { isStreamed } = this.request;
    this.response.writeHead(200, { 'Content-Type': isStreamed ? 'text/event-stream' : 'application/json' });
    if (isStreamed) this.sendChunk({ role: 'assistant', content: '' });
    clearTimeout(this.timer);
    this.timer = setInterval(() => this.keepAlive(), Math.min(KEEP_ALIVE_MS, this.silenceMs));
  }

  private keepAlive(): void {
    this.begin();
    this.response.write(this.request.isStreamed ? ': alive\n\n' : '\n');
  }

  private sendChunk(delta: object, finish_reason: 'stop' | null = null, more?: object): void {
    const choices = [{ index: 0, delta, logprobs: null, finish_reason }];
    this.sendEvent({ ...this.headOf('chat.completion.chunk'), choices, ...more });
  }

  private sendEvent(data: object): void {
    this.begin();
    this.response.write(`data: ${JSON.stringify(data)}\n\n`);
  }

  private async end(text: string): Promise<boolean> {
    this.begin();
    clearTimeout(this.timer);
    if (this.response.destroyed) return false;
    return finished(this.response.end(text)).then(
      () => true,
      () => false,
    );
  }
}
