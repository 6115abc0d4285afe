import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';

export const KEYS = {
  typesafe: 'stand-in-typesafe-7f3a91',
  cloudflare: 'stand-in-cloudflare-52c8e0',
  openai: 'stand-in-openai-b41d66',
};
export const ACCOUNT = '0123456789abcdef0123456789abcdef';
type Protocol = keyof typeof KEYS;

/** One request, in the same shape whichever protocol brought it. */
export interface ModelCall {
  protocol: Protocol;
  model: string;
  /** The whole body as it came, in which a test can look for what must not be sent. */
  raw: string;
  state: any;
  /** Empty in a request for free text. */
  questions: Record<string, { instructions: string; choices: Record<string, string | null> }>;
  images: Buffer[];
}

/** A label, which then has 0.99, or a label and its probability. The other labels share the rest evenly. */
export type Pick = string | [label: string, probability: number];

export type Answer =
  /** A question that is left out gets its last label. `logprobs: false` is an OpenAI-compatible server that has none. */
  | { picks: Record<string, Pick>; logprobs?: boolean }
  /** The message of an OpenAI-compatible server. */
  | { text: string }
  /** A refusal. */
  | { status: number; message?: string; headers?: Record<string, string> }
  /** Any body, with status 200. */
  | { body: unknown }
  | 'hang'
  | 'disconnect'
  | 'nonsense';

export type Script = Answer | ((call: ModelCall) => Answer | Promise<Answer>);

const routes: [Protocol, RegExp][] = [
  ['typesafe', /^\/typesafe\/v1\/systemone$/],
  ['cloudflare', new RegExp(`^/cloudflare/accounts/${ACCOUNT}/ai/run/@cf/cloudflare/clef(-flash)?$`)],
  ['openai', /^\/openai\/v1\/chat\/completions$/],
];

function callOf(protocol: Protocol, raw: string): ModelCall {
  const body = JSON.parse(raw);
  const call = { protocol, raw, model: body.model };
  if (protocol !== 'openai') {
    const questions = Object.entries<any>(body.questions).map(([key, { instructions, criteria }]) => [
      key,
      { instructions, choices: criteria },
    ]);
    const images = (body.images ?? []).map(({ base64 }: any) => Buffer.from(base64, 'base64'));
    return { ...call, state: body.state, questions: Object.fromEntries(questions), images };
  }
  const { content } = body.messages.at(-1);
  const parts: any[] = typeof content === 'string' ? [{ text: content }] : content;
  const { text } = parts.find((part) => 'text' in part);
  const images = parts.flatMap(({ image_url }) =>
    image_url ? Buffer.from(image_url.url.split(',')[1], 'base64') : [],
  );
  return { ...call, images, ...(text.startsWith('{"state":') ? JSON.parse(text) : { state: text, questions: {} }) };
}

function decisionsOf({ questions }: ModelCall, picks: Record<string, Pick>) {
  return Object.entries(questions).map(([key, { choices }]) => {
    const labels = Object.keys(choices);
    const pick = picks[key] ?? labels.at(-1)!;
    const [choice, probability] = typeof pick === 'string' ? [pick, 0.99] : pick;
    const rest = (1 - probability) / (labels.length - 1);
    const probabilities = Object.fromEntries(labels.map((label) => [label, label === choice ? probability : rest]));
    return { key, choice, probability, probabilities };
  });
}

const completion = (content: string, logprobs: object | null = null) => ({
  choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content }, logprobs }],
  usage: { prompt_tokens: 90, completion_tokens: 7 },
});

const sure = (token: string) => ({ token, logprob: 0, top_logprobs: [{ token, logprob: 0 }] });

function replyOf(call: ModelCall, { picks, logprobs = true }: Extract<Answer, { picks: object }>): object {
  const decisions = decisionsOf(call, picks);
  if (call.protocol === 'openai') {
    const members = decisions.flatMap(({ key, choice, probability, probabilities }, index) => [
      sure(`${index === 0 ? '{' : ','}"${key}":"`),
      {
        token: `${choice}"`,
        logprob: Math.log(probability),
        top_logprobs: Object.entries(probabilities).map(([label, p]) => ({ token: `${label}"`, logprob: Math.log(p) })),
      },
    ]);
    const content = [...members, sure('}')];
    return completion(content.map(({ token }) => token).join(''), logprobs ? { content } : null);
  }
  const answers = decisions.map(({ key, choice, probability, probabilities }) => [
    key,
    { type: 'choice', choice, confidence: probability ** 2, probabilities },
  ]);
  const result = {
    model: call.model,
    answers: Object.fromEntries(answers),
    usage: { input_tokens: 90, output_tokens: 0 },
  };
  return call.protocol === 'cloudflare' ? { success: true, result, errors: [], messages: [] } : result;
}

/**
 * A stand-in for TypeSafe, Cloudflare and an OpenAI-compatible server, on one loopback port.
 *
 *     await using models = await startModelStandIn();
 *     models.answer({ picks: { target: ['e3', 0.9] } });
 *     await world.surf(['semantic.find', 'the Save button'], { env: models.env('clef') });
 */
export async function startModelStandIn() {
  const calls: ModelCall[] = [];
  const configHome = mkdtempSync(join(tmpdir(), 'surf-keys-'));
  let scripts: Script[] = [{ picks: {} }];

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const send = (status: number, body: unknown, headers = {}) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
    const raw = await readText(request);
    const [protocol] = routes.find(([, path]) => path.test(request.url!)) ?? [];
    const refuse = (status: number, message = 'Refused.', headers = {}) =>
      send(
        status,
        protocol === 'cloudflare' ? { success: false, errors: [{ message }] } : { error: { message } },
        headers,
      );
    if (!protocol || request.method !== 'POST') return refuse(404, 'No such route.');
    const call = callOf(protocol, raw);
    calls.push(call);
    const { authorization } = request.headers;
    if (authorization !== `Bearer ${KEYS[protocol]}`) return refuse(401, `Wrong key: ${authorization?.slice(7)}`);

    const script = scripts.length > 1 ? scripts.shift()! : scripts[0]!;
    const answer = typeof script === 'function' ? await script(call) : script;
    if (answer === 'hang') return;
    if (answer === 'disconnect') return response.writeHead(200).write('{', () => response.destroy());
    if (answer === 'nonsense') return send(200, { colourless: ['green', 'ideas'] });
    if ('status' in answer) return refuse(answer.status, answer.message, answer.headers);
    if ('body' in answer) return send(200, answer.body);
    return send(200, 'text' in answer ? completion(answer.text) : replyOf(call, answer));
  }

  // A script that throws fails its test, as an unhandled rejection.
  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  /** The variables that point all three providers here, and the stored keys at an empty folder. They choose no model. */
  const addresses = {
    TYPESAFE_BASE_URL: `${origin}/typesafe`,
    CLOUDFLARE_BASE_URL: `${origin}/cloudflare`,
    SURF_OPENAI_BASE_URL: `${origin}/openai/v1`,
    XDG_CONFIG_HOME: configHome,
  };
  const close = async (): Promise<void> => {
    server.close().closeAllConnections();
    rmSync(configHome, { recursive: true, force: true });
  };

  return {
    origin,
    addresses,
    /** What it was sent since the last `answer`. */
    calls,
    /** Scripts the next calls, one each. The last script also answers all later calls. */
    answer(...next: [Script, ...Script[]]): void {
      scripts = next;
      calls.length = 0;
    },
    /** The addresses and every key. With no `model`, TypeSafe's key chooses its model; `local` is OpenAI-compatible. */
    env: (model?: string): Record<string, string> => ({
      ...addresses,
      TYPESAFE_API_KEY: KEYS.typesafe,
      CLOUDFLARE_ACCOUNT_ID: ACCOUNT,
      CLOUDFLARE_API_TOKEN: KEYS.cloudflare,
      SURF_OPENAI_API_KEY: KEYS.openai,
      ...(model && { SURF_SEMANTIC_MODEL: model }),
    }),
    close,
    [Symbol.asyncDispose]: close,
  };
}

export type ModelStandIn = Awaited<ReturnType<typeof startModelStandIn>>;
