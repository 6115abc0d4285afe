/**
 * What can stand between a round and its answer, and what the machine does about it:
 * - `signIn`: park the round and hold its account until a person has made the site usable
 * - `decide`: park this round alone
 * - `attach`: park this round until the browser lets us into its tab; the third in a row also holds the account
 * - `allow`: park the round and hold its account until the person who stopped us lets us go on
 * - `wait`: cool the account down, then try again
 * - `fail`: end the round
 */
export const problems = {
  signed_out: 'signIn',
  human_check: 'signIn',
  account_blocked: 'signIn',
  delivery_not_proven: 'decide',
  conversation_not_found: 'decide',
  stalled: 'decide',
  extension_conflict: 'attach',
  tab_refused: 'attach',
  debugging_cancelled: 'allow',
  rate_limited: 'wait',
  site_unreachable: 'wait',
  conversation_full: 'fail',
  conversation_mismatch: 'fail',
  conversation_busy: 'fail',
  tab_gone: 'fail',
  tab_mismatch: 'fail',
  sentinel_reused: 'fail',
  sentinel_not_found: 'fail',
  layout_changed: 'fail',
  model_verification_failed: 'fail',
  quota_exhausted: 'fail',
  upload_failed: 'fail',
  attachment_not_proven: 'fail',
  prompt_not_entered: 'fail',
  prompt_rejected: 'fail',
  send_not_accepted: 'fail',
  provider_error: 'fail',
  answer_cut_off: 'fail',
  artifact_missing: 'fail',
  artifact_refused: 'fail',
  download_failed: 'fail',
  plan_missing: 'fail',
  source_audit_failed: 'fail',
  schema_mismatch: 'fail',
  extract_failed: 'fail',
  mode_unavailable: 'fail',
  mode_not_run: 'fail',
  submitted_no_response_proof: 'fail',
  witness_mismatch: 'fail',
  deadline_exceeded: 'fail',
  parent_failed: 'fail',
  crash_loop: 'fail',
} as const;

export type ProblemCode = keyof typeof problems;

export interface Problem {
  code: ProblemCode;
  message: string;
}
