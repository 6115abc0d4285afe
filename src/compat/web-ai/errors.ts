import { exitCodes, type ErrorCode } from '../../base/error-codes.ts';
import type { Failure } from '../../base/errors.ts';
import type { ErrorStyle } from '../compat-command.ts';

/** `web-ai`'s error codes, each with its stage and the codes of surf's that it stands for. */
const errorTable: [errorCode: string, stage: string, ours: ErrorCode[]][] = [
  ['cdp.unreachable', 'connect', ['browser_missing', 'browser_unreachable', 'extension_missing', 'engine_unavailable']],
  ['cdp.target-mismatch', 'connect', ['tab_gone', 'tab_foreign', 'tab_mismatch', 'conversation_mismatch']],
  [
    'provider.composer-not-visible',
    'composer',
    ['signed_out', 'human_check', 'account_blocked', 'layout_changed', 'prompt_not_entered'],
  ],
  ['provider.model-mismatch', 'model', ['model_verification_failed', 'quota_exhausted']],
  [
    'provider.attachment-preflight',
    'attachment-preflight',
    ['input_unreadable', 'input_not_text', 'file_too_large', 'no_files_matched', 'sensitive_blocked'],
  ],
  ['provider.attachment-evidence-missing', 'attachment-verify', ['upload_failed', 'attachment_not_proven']],
  ['provider.commit-not-verified', 'commit', ['delivery_not_proven', 'send_not_accepted', 'dispatch_unconfirmed']],
  ['provider.poll-timeout', 'poll', ['not_finished', 'deadline_exceeded', 'submitted_no_response_proof']],
  ['provider.runtime-disabled', 'provider-runtime-gate', ['unknown_provider']],
  ['capability.unsupported', 'input-preflight', ['bad_usage', 'empty_prompt', 'unsupported']],
  ['grok.context-pack-not-allowed', 'grok-context-pack-not-allowed', []],
  ['session.target-ambiguous', 'session', ['ambiguous_tab']],
  ['policy.denied', 'policy-enforce', ['policy_denied']],
  ['policy.schema-invalid', 'policy-load', ['bad_policy']],
  ['context.over-budget', 'context-preflight', ['context_too_large', 'prompt_too_large']],
  ['context.symlink-rejected', 'context-preflight', ['symlink_escapes']],
  ['context.transform-failed', 'context-preflight', ['repomix_failed']],
];

/** A failure as `web-ai`'s JSON, with surf's code in the evidence. `details.errorCode` overrides the table. */
export function envelopeOf({ code, message, hint, details: { errorCode: given, ...details } }: Failure) {
  const row = errorTable.find(([theirs]) => theirs === given) ?? errorTable.find(([, , ours]) => ours.includes(code));
  const [errorCode = 'internal.unhandled', stage = 'internal'] = row ?? [];
  return {
    ok: false,
    status: 'error',
    error: {
      name: 'WebAiError',
      errorCode: (given as string | undefined) ?? errorCode,
      stage,
      message,
      retryHint: hint,
      vendor: details.provider ?? 'chatgpt',
      mutationAllowed: false,
      selectorsTried: [],
      evidence: { code, ...details },
    },
  };
}

export function webAiErrorStyle(json: boolean): ErrorStyle {
  const isSilent = json || process.env.AGBROWSE_JSON_ERRORS === '1';
  const plainly = (failure: Failure): string =>
    `[${envelopeOf(failure).error.errorCode}] ${failure.message}\n${failure.hint}`;
  return {
    isSilent,
    exit: exitCodes.failure,
    textOf: isSilent ? (failure) => JSON.stringify(envelopeOf(failure)) : plainly,
  };
}
