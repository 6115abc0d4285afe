import { createHmac } from 'node:crypto';
import type { Services } from '../../engine/services.ts';
import { errnoOf } from '../../base/errors.ts';
import { build } from '../../contract/protocol.ts';
import type { Secret } from '../../home/setting-types.ts';
import { queueWebhooks, serveWebhooks, type WebhookRequest } from '../../store/notices.ts';
import { kindOf, subjectOf, type Notice, type Notifier } from './notice.ts';

const TIMEOUT_MS = 10_000;
const AT_ONCE = 4;

/** The request for a notice. Its id is the revision, which is committed once, so every attempt has the same id. */
export function webhookRequestOf(notice: Notice): WebhookRequest {
  const { change } = notice;
  const id = `${change.id}-${change.revision}`;
  return { id, body: JSON.stringify({ id, type: `${kindOf(notice)}.${subjectOf(notice)}`, ...notice }) };
}

async function post({ id, body }: WebhookRequest, url: Secret, secret: Secret): Promise<void> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac('sha256', secret.reveal()).update(`${timestamp}.${body}`).digest('hex');
  const response = await fetch(url.reveal(), {
    method: 'POST',
    headers: {
      'Content-Type': 'application/json',
      'User-Agent': `surf/${build.version}`,
      'Surf-Delivery': id,
      'Surf-Timestamp': timestamp,
      'Surf-Signature': `sha256=${signature}`,
    },
    body,
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(({ name, cause }: Error) => {
    // The message goes to the log and to Redis, so it leaves out the error's own, which may quote the secret address.
    throw new Error(`The receiver did not answer (${errnoOf(cause) ?? name}).`);
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`The receiver answered ${response.status}.`);
}

/** Sends notices to the webhook. Undefined unless one is set. */
export function webhookNotifier({ settings, store, machine, log }: Services): Notifier | undefined {
  const { webhookUrl, webhookSecret, lockSeconds } = settings;
  if (!webhookUrl || !webhookSecret) return undefined;
  const worker = serveWebhooks(store, machine, lockSeconds * 1000, (request) =>
    post(request, webhookUrl, webhookSecret),
  );
  worker.concurrency = AT_ONCE;
  worker.on('error', ({ message }) => log.debug(message));
  worker.on('failed', (job, { message }) =>
    log.warn(`Webhook ${job?.id}: ${message} ${job?.finishedOn ? 'Giving up.' : 'It will be tried again.'}`),
  );
  return (notices) => queueWebhooks(store, machine, notices.map(webhookRequestOf));
}
