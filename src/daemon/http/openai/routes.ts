import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { Hono, type Context } from 'hono';
import pLimit from 'p-limit';
import { failureOf, messageOf } from '../../../base/errors.ts';
import type { OutputOf } from '../../../contract/index.ts';
import type { RoundView } from '../../../contract/rounds/views.ts';
import { chatModelOf, DEFAULT_MODEL } from '../../../engine/chat/models.ts';
import { assertPermitted } from '../../../home/access/index.ts';
import { reachStore } from '../../../store/connection.ts';
import { credentialOf } from '../../../home/http-address.ts';
import { bodyOf } from '../api.ts';
import type { Engine } from '../engine.ts';
import { refuse, statusOf } from '../failures.ts';
import { securityHeaders, type Guarded } from '../guards.ts';
import { Claims } from './claims.ts';
import { Reply } from './reply.ts';
import { parseChatRequest } from './request.ts';
import { ChatRound, settingsOf } from './rounds.ts';

const modelView = (id: string): object => ({ id, object: 'model', created: 0, owned_by: 'surf' });

/**
 * The status for a round with no answer. One that waits for a person goes on, and a retry attaches to it. One that has
 * ended gets 400, the only status that no client retries, unless it was never sent and a retry is harmless.
 */
function statusFor({ ended_at, sent, error }: RoundView): number {
  if (!ended_at) return 503;
  if (sent === 'no' && (error!.code === 'rate_limited' || error!.code === 'quota_exhausted')) return 429;
  return sent === 'no' && error!.code === 'model_verification_failed' ? 404 : 400;
}

/** `/v1/models` and `/v1/chat/completions`, as OpenAI's clients call them. */
export function openAiRoutes(engine: Engine): Hono<Guarded> {
  const { store, paths, settings, log } = engine.services;
  const claims = new Claims(store);
  // Two requests must not take the same round, or both follow the same one.
  const oneAtATime = pLimit(1);

  async function complete({ req, env: { outgoing }, var: { scope } }: Context<Guarded>): Promise<Response> {
    await assertPermitted({ home: paths.home, credential: credentialOf(scope, paths) }, 'ask', {});
    const request = await parseChatRequest(await bodyOf(req.raw));
    const isRetry = Number(req.header('x-stainless-retry-count')) > 0;
    await reachStore(store);

    using claim = await oneAtATime(() => claims.claim(request.question, scope, isRetry));
    const round = new ChatRound(engine, { signal: req.raw.signal, scope }, request.question, claim.id);
    await oneAtATime(() => round.queue()).catch(async (error: unknown) => {
      if (statusOf(failureOf(error).code) < 500 && !req.raw.signal.aborted) await claim.settle();
      throw error;
    });

    outgoing.setHeaders(new Headers({ ...securityHeaders(), 'X-Request-Id': claim.id }));
    if (request.ignored.length > 0)
      outgoing.setHeader('Surf-Warning', `A chat site ignores: ${request.ignored.map(encodeURIComponent).join(', ')}`);
    using reply = new Reply(outgoing, request, claim.id, settings.apiSilenceSeconds * 1000);
    try {
      const outcome = await round.outcome(reply.update);
      const isTold = await (outcome.error ? reply.fail(outcome.error, statusFor(outcome)) : reply.succeed(outcome));
      if (isTold && outcome.ended_at) await Promise.all([claim.settle(), round.markCollected(outcome)]);
    } catch (error) {
      if (outgoing.writableEnded) log.warn({ round: claim.id }, `Cannot note a chat reply: ${messageOf(error)}`);
      else if (!req.raw.signal.aborted) await reply.fail(failureOf(error), statusOf(failureOf(error).code));
    }
    return RESPONSE_ALREADY_SENT;
  }

  return new Hono<Guarded>()
    .get('/models', async ({ req, json, var: { scope } }) => {
      const channel = { signal: req.raw.signal, scope };
      const { providers } = (await engine.execute('providers', {}, channel)) as OutputOf<'providers'>;
      return json({ object: 'list', data: [DEFAULT_MODEL, ...providers.map(({ name }) => name)].map(modelView) });
    })
    .get('/models/:name{.+}', async ({ req, json }) => {
      chatModelOf(req.param('name'), undefined, await settingsOf(engine));
      return json(modelView(req.param('name')));
    })
    .post('/chat/completions', complete)
    .all('/*', (context) => {
      const message = `${context.req.method} ${context.req.path} is not supported.`;
      return refuse(context, 404, message, 'Use POST /v1/chat/completions, or GET /v1/models.');
    });
}
