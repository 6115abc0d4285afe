import OpenAI, { type ClientOptions } from 'openai';
import type { Stream } from 'openai/streaming';
import type { World } from '../support/world.ts';
import { httpOf } from './support.ts';

export type Message = OpenAI.ChatCompletionMessageParam;
type Params = Partial<OpenAI.ChatCompletionCreateParamsNonStreaming>;

export const user = (content: OpenAI.ChatCompletionUserMessageParam['content']): Message => ({ role: 'user', content });
export const assistant = (content: string): Message => ({ role: 'assistant', content });

/** The unmodified `openai` client, pointed at a world's daemon. */
export async function openAiOf(world: World, options: ClientOptions = {}) {
  const { origin, token } = await httpOf(world);
  const client = new OpenAI({ baseURL: `${origin}/v1`, apiKey: token, ...options });
  const complete = (messages: Message[], params: Params = {}, more?: OpenAI.RequestOptions) =>
    client.chat.completions.create({ model: 'chatgpt', messages, ...params }, more);
  return {
    client,
    complete,
    ask: async (...args: Parameters<typeof complete>) => (await complete(...args)).choices[0]!.message.content!,
    stream: (messages: Message[], model = 'chatgpt') =>
      client.chat.completions.create({ model, messages, stream: true }),
  };
}

/** A stream's deltas that have text. `onDelta` is called at each. */
export async function deltasOf(stream: Promise<Stream<OpenAI.ChatCompletionChunk>>, onDelta?: (all: string) => void) {
  const deltas: string[] = [];
  for await (const { choices } of await stream) {
    const content = choices[0]?.delta.content;
    if (content && deltas.push(content)) onDelta?.(deltas.join(''));
  }
  return deltas;
}

/** Text that is too long to be a preamble, so that it is streamed as it grows. */
export const LONG = `${'The **first** part goes on, with `code` and 日本語 😀. '.repeat(10)}It ends.`;
