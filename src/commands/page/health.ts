import { join } from 'node:path';
import { closeTarget } from '../../browser/links/link.ts';
import { errnoOf, failureOf, messageOf, misuse, SurfError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { smokeText, type SmokeResult } from '../../contract/page/health.ts';
import { messageLine } from '../../contract/page/logs-text.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import { safeFileName } from '../../base/files.ts';
import { assertMayVisit } from '../../engine/access.ts';
import { onlyProfile } from '../../engine/profile-choice.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { openNewTab } from '../../engine/tabs/open-tabs.ts';
import { addressOf } from '../../engine/tabs/url.ts';

const RETRY_MS = 200;
/** A script's first errors come a moment after its page has loaded. */
const SETTLE_MS = 1000;
const MAX_PROBLEMS = 10;
const MAX_REDIRECTS = 20;

async function browserHealth(call: Call, named: string | undefined) {
  try {
    const browser = call.hub.browserOf(await onlyProfile(call, named));
    await (await browser.link()).cdp.call('Browser.getVersion');
    return { ok: true, extension: browser.profile.kind === 'extension' };
  } catch (error) {
    const { code, message, hint } = failureOf(error);
    throw new SurfError(code, message, { hint, details: { report: JSON.stringify({ ok: false, extension: false }) } });
  }
}

/** The status at the end of an address's redirects, each of which a policy may refuse. */
async function statusAt(call: Call, address: string, signal: AbortSignal, redirectsLeft: number): Promise<number> {
  await assertMayVisit(call, address);
  const { status, headers, body } = await fetch(address, { signal, redirect: 'manual' });
  await body?.cancel();
  const next = status >= 300 && status < 400 && redirectsLeft > 0 && headers.get('location');
  const url = next ? URL.parse(next, address) : null;
  return url && /^https?:$/.test(url.protocol) ? statusAt(call, url.href, signal, redirectsLeft - 1) : status;
}

const health: Handler<'health'> = async ({ url, expect, timeout, profile }, call) => {
  if (url === undefined) return browserHealth(call, profile);
  const address = addressOf(url);
  if (!/^https?:\/\/[^/@]+\//.test(address)) throw misuse('health', 'Give an http or https address, with no password.');
  const started = Date.now();
  const expiry = AbortSignal.timeout(timeout);
  const signal = AbortSignal.any([call.signal, expiry]);
  let last = 'it gave no answer';
  const healthyStatus = async (): Promise<number | undefined> => {
    try {
      const status = await statusAt(call, address, signal, expect ? 0 : MAX_REDIRECTS);
      if (expect ? status === expect : status < 300) return status;
      last = `it answered with ${status}`;
    } catch (error) {
      if (error instanceof SurfError) throw error;
      const { cause = error } = error as Error;
      // Reading `expiry` keeps it alive: Node 20 collects a timeout that only `any` refers to, and it never fires.
      if (!expiry.aborted && !call.signal.aborted) last = errnoOf(cause) ?? messageOf(cause);
    }
    return undefined;
  };
  const status = await poll(healthyStatus, { timeoutMs: timeout, intervalMs: RETRY_MS, signal }).catch(
    (error: unknown) => {
      if (error instanceof SurfError) throw error;
    },
  );
  if (status) return { ok: true, status, ms: Date.now() - started };
  throw new SurfError('check_failed', `${redactUrl(address)} was not healthy within ${timeout / 1000} s: ${last}.`, {
    hint: 'Start the server, or allow more with --timeout MS.',
  });
};

async function problemsAt(url: string, call: Call, tab: Pick<ParsedInputOf<'go'>, 'tab_id' | 'timeout' | 'reveal'>) {
  await call.run('go', { ...tab, url, settle: SETTLE_MS });
  const { messages } = await call.run('console', { ...tab, level: 'error', limit: MAX_PROBLEMS });
  const { requests } = await call.run('network', { ...tab, type: 'document', status: '4xx,5xx' });
  return [
    ...requests.map(({ status, url: address }) => `Status ${status} from ${address}`),
    ...messages.map(messageLine),
  ];
}

const smoke: Handler<'smoke'> = async ({ urls, screenshot: folder, fail_fast, profile, timeout, reveal }, call) => {
  const addresses = urls.map(addressOf);
  const results: SmokeResult[] = [];
  for (const [index, address] of addresses.entries()) {
    const { id, link, targetId } = await openNewTab(call, profile);
    const [tab, started] = [{ tab_id: id, timeout, reveal }, Date.now()];
    const url = reveal ? address : redactUrl(address);
    const screenshot =
      folder && join(folder, safeFileName(`${index + 1}-${url.replaceAll(/^\w+:\/\/|[?#].*/g, '')}.png`));
    const result: SmokeResult = { url, ok: false, problems: [], ms: 0, screenshot: null };
    try {
      result.problems = await problemsAt(address, call, tab);
      result.ms = Date.now() - started;
      if (screenshot) result.screenshot = (await call.run('page.evidence', { ...tab, output: screenshot })).screenshot;
    } catch (error) {
      const { code, message } = failureOf(error);
      if (call.signal.aborted || code === 'output_unwritable') throw error;
      result.problems.push(`[${code}] ${message}`);
      result.ms ||= Date.now() - started;
    } finally {
      closeTarget(link, targetId).catch(() => {});
    }
    results.push({ ...result, ok: result.problems.length === 0 });
    if (fail_fast && result.problems.length > 0) break;
  }
  const failed = results.filter(({ ok }) => !ok).length;
  if (failed === 0) return { results };
  throw new SurfError('check_failed', `${failed} of ${results.length} pages failed.`, {
    details: { results, report: smokeText(results) },
  });
};

export const healthHandlers = { health, smoke };
