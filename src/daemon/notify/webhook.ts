import { createHmac } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Services } from '../../engine/services.ts';
import { errnoOf } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files.ts';
import { build } from '../../contract/protocol.ts';
import type { Secret } from '../../home/setting-types.ts';
import { dropWebhooks, queueWebhooks, serveWebhooks, type WebhookRequest } from '../../store/notices.ts';
import { kindOf, subjectOf, type Notice, type Notifier } from './notice.ts';

const TIMEOUT_MS = 10_000;
const AT_ONCE = 4;
/** How long events wait for an engine that has the webhook's settings. After that the webhook counts as removed. */
const HOLD_MS = 7 * 86_400_000;

/** Exists if this home has had a webhook. It holds the time of the first event that an engine could not post, if any. */
const noteOf = ({ paths }: Services): string => join(paths.store, 'webhook');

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

/** Queues notices for a later engine. Any command may start one, also from a shell that lacks the webhook's settings. */
async function hold(services: Services, notices: Notice[]): Promise<void> {
  const { store, machine, log } = services;
  const note = noteOf(services);
  if (!existsSync(note)) return;
  const since = Number(readFileSync(note, 'utf8'));
  if (since && Date.now() - since > HOLD_MS) {
    await dropWebhooks(store, machine);
    rmSync(note);
    return log.warn('No engine has had SURF_WEBHOOK_URL for a week, so the events that waited for it are dropped.');
  }
  await queueWebhooks(store, machine, notices.map(webhookRequestOf));
  if (since) return;
  log.warn('This engine has no SURF_WEBHOOK_URL. Its events wait for one that has.');
  await writeAtomically(note, String(Date.now()));
}

/** Sends notices to the webhook. Undefined unless one is set, or was set for an earlier engine. */
export async function webhookNotifier(services: Services): Promise<Notifier | undefined> {
  const { settings, store, machine, log } = services;
  const { webhookUrl, webhookSecret, lockSeconds } = settings;
  if (!webhookUrl || !webhookSecret)
    return existsSync(noteOf(services)) ? (notices) => hold(services, notices) : undefined;
  await writeAtomically(noteOf(services), '').catch((err: unknown) => log.warn({ err }, 'The webhook was not noted.'));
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
