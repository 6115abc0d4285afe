import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Round } from '../../../machines/round/record.ts';
import { nonceOf } from '../../../machines/round/sentinel.ts';
import type { ChatScriptCaller } from '../../browser/hub/chat-script.ts';
import type { SelectorReport, PageSnapshot } from '../../browser/injected/chat/types.ts';
import type { Check } from '../../contract/views/checks.ts';
import { SurfError } from '../../base/errors.ts';
import { writeAtomically } from '../../base/files.ts';
import { decodeLoosely } from '../../base/text.ts';
import { onlyProfile } from '../../engine/profile-choice.ts';
import { providerNamed } from '../../providers/index.ts';
import { loadRound } from '../../store/records.ts';
import type { Handler } from '../../engine/services.ts';
import { readEvidence } from '../../engine/output/receipt.ts';
import { answerChecks, hookChecks, pageCheck } from '../../engine/sites/selector-checks.ts';
import { pollPage, withBackgroundTab, SAVING_MS, type SiteVisit } from '../../engine/sites/background-tab.ts';

/** Drafts are the account's. A round that comes upon this one knows it by its form, and drops it. */
const PROBE = '<<<SURF_DOCTOR:nothing-is-sent>>>';
const CONVERSATION_HOOKS = ['userText', 'answer', 'finished', 'copy'] as const;
/** If a round met one of these and every hook now holds, an override has mended it. */
const MENDED_BY_SELECTORS = /^(layout_changed|submitted_no_response_proof)|no send button/;

function arrive(
  { call, provider }: SiteVisit,
  script: ChatScriptCaller,
  isReady: (look: PageSnapshot) => boolean,
): Promise<PageSnapshot> {
  const isSettled = (look: PageSnapshot): boolean => isReady(look) || !pageCheck(provider, look).ok;
  return pollPage(call, 1, () => script('look'), isSettled);
}

async function save({ call, provider }: SiteVisit, script: ChatScriptCaller, name: string): Promise<string> {
  const file = join(call.paths.reports, `${provider.name}-${name}.html`);
  await mkdir(call.paths.reports, { recursive: true, mode: 0o700 });
  await writeAtomically(file, await script('savedPage', false), 0o600);
  return file;
}

/** A send control shows only beside text. This chat script has no input, so it cannot press it. */
async function withText(visit: SiteVisit, script: ChatScriptCaller): Promise<[SelectorReport, string]> {
  const isEmpty = !(await script('draft'));
  if (isEmpty) await script('type', PROBE);
  const isWhole = ({ hooks }: SelectorReport): boolean =>
    [hooks.send, hooks['picker.trigger']].every(({ selector, matches }) => matches || !selector) &&
    (hooks.send.matches || !!hooks.send.instead);
  try {
    return [await pollPage(visit.call, 1 / 6, () => script('checkup'), isWhole), await save(visit, script, 'new-chat')];
  } finally {
    // The account's own draft may have been restored meanwhile.
    const restored = isEmpty ? (await script('withdrawDraft')).replace(PROBE, '') : '';
    if (restored.trim()) await script('type', restored);
    if (isEmpty) await sleep(SAVING_MS);
  }
}

async function checkConversation(visit: SiteVisit, url: string): Promise<{ checks: Check[]; page: string }> {
  return withBackgroundTab(visit, url, 'none', async (script) => {
    const page = pageCheck(visit.provider, await arrive(visit, script, ({ hasMessages }) => hasMessages));
    const isWhole = ({ hooks }: SelectorReport): boolean =>
      CONVERSATION_HOOKS.every((hook) => hooks[hook].matches || !hooks[hook].selector);
    const checkup = await pollPage(visit.call, 1 / 10, () => script('checkup'), isWhole);
    const checks = page.ok ? hookChecks(visit, checkup, CONVERSATION_HOOKS) : [];
    return { checks: [{ ...page, name: 'conversation' }, ...checks], page: await save(visit, script, 'conversation') };
  });
}

async function checkLive(visit: SiteVisit): Promise<{ checks: Check[]; pages: string[] }> {
  const { provider } = visit;
  const { checks, pages, recent } = await withBackgroundTab(visit, provider.newChatUrl, 'none', async (script) => {
    const look = await arrive(visit, script, ({ hasComposer }) => hasComposer);
    const page = pageCheck(provider, look);
    if (!page.ok || !look.hasComposer) {
      const missing = page.ok ? hookChecks(visit, await script('checkup'), ['composer']) : [];
      return { checks: [page, ...missing], pages: [await save(visit, script, 'new-chat')], recent: undefined };
    }
    const [checkup, file] = await withText(visit, script);
    const links = (await script('recentLinks')).flatMap((link) => URL.parse(link) ?? []);
    return {
      checks: [page, ...hookChecks(visit, checkup, ['composer', 'send', 'picker.trigger'])],
      pages: [file],
      recent: links.flatMap((link) => provider.conversationAt(link) ?? [])[0] ?? null,
    };
  });
  if (recent === undefined) return { checks, pages };
  if (recent === null) {
    const detail = 'The page lists no conversation, so the hooks for messages and answers were not tried.';
    return { checks: [...checks, { name: 'conversation', ok: true, detail }], pages };
  }
  const more = await checkConversation(visit, recent.url);
  return { checks: [...checks, ...more.checks], pages: [...pages, more.page] };
}

/** In a blank tab, where nothing of the page runs and nothing is fetched. */
async function checkSaved(visit: SiteVisit, round: Round): Promise<Check[]> {
  const { id, request, sent, conversation, problem } = round;
  const saved = await readEvidence(visit.call, id, 'page.html');
  if (!saved)
    throw new SurfError('bad_usage', `Round ${id} has no saved page.`, {
      hint: `Only a round that met trouble or used the fallback keeps one. Try: surf doctor --provider ${request.provider}`,
    });
  return withBackgroundTab(visit, 'about:blank', nonceOf(request.sentinel), async (script) => {
    await script('showSavedPage', decodeLoosely(saved));
    const checkup = await script('checkup');
    // A send control may be on the page only while the composer has text, as it had if the round missed it.
    const { send } = checkup.hooks;
    const triesSend = send.matches || send.instead || problem?.message.includes('no send button');
    const checks = [
      ...hookChecks(visit, checkup, triesSend ? ['composer', 'send'] : ['composer']),
      ...hookChecks(visit, checkup, sent === 'no' ? (conversation ? ['userText'] : []) : CONVERSATION_HOOKS),
      ...(sent === 'no' ? [] : answerChecks(visit, checkup, round)),
    ];
    const isUnexplained =
      problem && !MENDED_BY_SELECTORS.test(`${problem.code} ${problem.message}`) && checks.every(({ ok }) => ok);
    if (!isUnexplained) return checks;
    const detail = `[${problem.code}] ${problem.message} No selector is the cause.`;
    return [...checks, { name: 'round', ok: false, detail, fix: `See what the page showed: surf show ${id}` }];
  });
}

const checkSite: Handler<'check-site'> = async ({ provider: named, round: id, profile }, call) => {
  const round = id === undefined ? undefined : (await loadRound(call.store, id)).round;
  const name = named ?? round!.request.provider;
  const provider = providerNamed(name);
  if (round && round.request.provider !== name)
    throw new SurfError('bad_usage', `Round ${round.id} ran on ${round.request.provider}, not on ${name}.`);
  const visit = { call, provider, profile: await onlyProfile(call, profile) };
  return round ? { checks: await checkSaved(visit, round), pages: [] } : checkLive(visit);
};

export const checkSiteHandlers = { 'check-site': checkSite };
