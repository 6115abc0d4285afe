import type { StoredRound } from '../../contract/rounds/file-formats.ts';
import { cursorFields } from './cursor-meta.ts';
import type { Options } from './options.ts';
import { siteOf, withSiteInFieldNames } from './site-names.ts';
import type { Verdict } from './verdict.ts';

/** The answer with its sentinel (`raw`) and without (`clean`). An answer that is not proven has no clean text. */
export function textsOf({ view, round }: StoredRound, verdict: Verdict): { raw: string; clean: string | null } {
  const text = view.response ?? view.partial_response ?? '';
  const raw = view.proof === 'sentinel' ? `${text}${text && '\n\n'}${round.request.sentinel}` : text;
  return { raw: raw && `${raw}\n`, clean: verdict.proof_status === 'response_proven' ? `${text}\n` : null };
}

/** What the meta, the receipt and the in-flight marker all say. */
export function commonFields(options: Options, stored?: StoredRound) {
  const request = stored?.round.request;
  return {
    round_id: stored?.round.id ?? null,
    provider: options.provider,
    sentinel: request?.sentinel ?? null,
    sent: stored?.round.sent ?? 'no',
    submitted_to_chatgpt: stored?.round.sent === 'yes',
    requested_tab_id: options.tabId ?? request?.tab?.id ?? null,
    requested_url: options.url,
    conversation_url: stored?.view.conversation_url ?? null,
    input: options.input,
    output: options.output,
    raw_output: options.raw,
    meta_output: options.meta,
    receipt_output: options.receipt,
    submitted_output: options.submitted,
  };
}

function identityFields({ expectUrl, expectTitle, project, halt }: Options, stored?: StoredRound) {
  const request = stored?.round.request;
  const error = stored ? stored.view.error : halt;
  const isRefused = !stored || error?.code === 'tab_gone' || error?.code === 'tab_mismatch';
  return {
    project,
    controlled_tab_id: isRefused ? null : stored.view.tab_id,
    tab_was_created: request?.tab?.isNew ?? false,
    tab_identity_preflight: {
      ok: !isRefused,
      expected_url: expectUrl,
      expected_title: expectTitle,
      tab: request?.tab ? { id: request.tab.id, url: request.url, title: request.tab.title } : null,
      error: isRefused ? (error?.code ?? null) : null,
    },
  };
}

/** The meta's fields about focus. They are null if the round never reached its tab, or could not see the focus. */
function focusFields(stored?: StoredRound) {
  const focus = stored?.round.focus;
  const moved = focus?.hasMoved ?? null;
  return {
    no_activate: true,
    focused_window_before: focus?.before.windowId ?? null,
    focused_window_after: focus?.after.windowId ?? null,
    active_tab_before: focus?.before.tabId ?? null,
    active_tab_after: focus?.after.tabId ?? null,
    foreground_controlled_user_visible: focus ? focus.before.tabId === stored.view.tab_id : null,
    focus_changed: moved,
    focus_stolen_mid_submit: moved,
    focus_invariant_ok: focus ? !moved : null,
    focus_drift_warning: moved
      ? 'The front tab or window changed while the round ran, so this is no proof of a clean background run.'
      : null,
  };
}

function rateLimitFields(verdict: Verdict, stored?: StoredRound) {
  const timeline = stored?.timeline ?? [];
  const rest = timeline.findIndex(({ step, detail }) => step === 'coolingDown' && detail?.includes('rate_limited'));
  const isDetected = timeline.some(({ event, detail }) => event === 'limit.seen' || detail?.includes('rate_limited'));
  const isExhausted = verdict.proof_status === 'rate_limited';
  const afterRest = rest < 0 ? [] : timeline.slice(rest + 1);
  return {
    chatgpt_too_many_requests_detected: isDetected,
    chatgpt_rate_limit: {
      wait_seconds: stored ? stored.round.request.cooldownMs / 1000 : null,
      retry_attempted: afterRest.some(({ event }) => event === 'admitted'),
      // surf reloads the page rather than dismiss the notice, so this says whether the notice had then gone.
      dismissed: afterRest.some(({ event }) => event === 'page.ready' || event === 'answer.captured'),
      exhausted: isExhausted,
      error: isExhausted ? verdict.agent_diagnosis : null,
    },
  };
}

function rolloverFields(stored?: StoredRound) {
  const view = stored?.view;
  return {
    conversation_max_length_detected: !!view?.rollover || view?.error?.code === 'conversation_full',
    conversation_max_length_rollover: view?.rollover
      ? {
          action: 'new_chat_in_same_tab',
          from_tab_id: view.tab_id,
          to_tab_id: view.tab_id,
          from_url: view.rollover.from,
          to_url: view.rollover.to,
          error: view.error?.message ?? null,
        }
      : null,
  };
}

/** The meta's fields that only one site has. */
function siteFields({ provider }: Options, stored?: StoredRound) {
  // surf has no content script to lose: each lease injects its own.
  if (provider === 'claude') return { content_script_recovery: { attempted: false } };
  const isProven = stored?.round.tabVerified && stored.round.sent === 'yes';
  return siteOf(provider) === 'grok'
    ? { tab_bound_control_proof: isProven ? 'exact_tab_prompt_verified_submit_observed' : null }
    : {};
}

export function metaOf(options: Options, verdict: Verdict, stored?: StoredRound) {
  const common = commonFields(options, stored);
  const { raw, clean } = stored ? textsOf(stored, verdict) : { raw: '', clean: null };
  const hasSentinel = (text: string | null): boolean => !!common.sentinel && !!text?.includes(common.sentinel);
  const [view, sample] = [stored?.view, stored?.samples.at(-1)];
  return withSiteInFieldNames(options.provider, {
    ...verdict,
    ...common,
    ...identityFields(options, stored),
    raw_contains_sentinel: hasSentinel(raw),
    clean_contains_sentinel: hasSentinel(clean),
    raw_chars: raw.length,
    clean_chars: clean?.length ?? 0,
    response_source: view?.capture ?? null,
    model: view?.model.observed ?? null,
    requested_model: view?.model.requested ?? null,
    selected_model: view?.picker?.model ?? null,
    requested_reasoning: view?.effort.requested ?? null,
    selected_reasoning: view?.effort.observed ?? null,
    attachments: view?.attachments ?? [],
    timeout_s: options.timeoutSeconds,
    stable_polls: options.stablePolls,
    ...focusFields(stored),
    transport_degraded: verdict.status === 'recovered_focus_changed',
    document_hidden_at_completion: sample?.isHidden ?? null,
    background_hidden_polls: sample?.hiddenCount ?? 0,
    notification_assisted_wait_requested: options.notificationAssisted,
    notification_assisted_wait_completion_proof: false,
    ...rateLimitFields(verdict, stored),
    ...rolloverFields(stored),
    artifacts: view?.artifacts ?? [],
    auto_download: { requested: options.wantedFiles, ran: options.downloads !== null, files: options.downloads ?? [] },
    verification: options.verification,
    local_paths: options.localPaths,
    warnings: view?.warnings ?? [],
    started_at: view?.created_at ?? null,
    finished_at: view?.ended_at ?? null,
    ...siteFields(options, stored),
    ...cursorFields(options, verdict, stored),
  });
}

export type Meta = ReturnType<typeof metaOf>;
