import type { ProblemCode } from '../../machines/round/problems.ts';
import { gitErrors } from './git-errors.ts';
import { modelErrors } from './model-errors.ts';
import { remoteErrors } from './remote-errors.ts';

export const exitCodes = {
  ok: 0,
  failure: 1,
  usage: 2,
  unfinished: 3,
  needsPerson: 4,
  wrongUrl: 10,
  interrupted: 130,
} as const;

interface Entry {
  exit: keyof typeof exitCodes;
  /** The next command to run. `ID`, `PROVIDER` and `URL` stand for the round's. */
  hint: string;
}

const entry = (exit: Entry['exit'], hint: string): Entry => ({ exit, hint });
const signIn = entry(
  'needsPerson',
  'Run `surf login PROVIDER`; the round then goes on by itself: surf result ID --wait',
);
const lookAgain = entry('failure', 'Look at the conversation again, without sending: surf recover ID');
const tryAgain = entry('failure', 'Nothing was sent. Queue it again: surf retry ID');

const restart = entry(
  'failure',
  'Go on from the failed step with `surf resume ID --step STEP`, adding `--file FILE` for a corrected workflow, or past it with: surf resume ID --skip --step STEP',
);

const roundErrors: Record<ProblemCode, Entry> = {
  signed_out: signIn,
  human_check: signIn,
  account_blocked: signIn,
  delivery_not_proven: entry(
    'needsPerson',
    'Look again with `surf recover ID`. If the site does not have it: surf resend ID',
  ),
  conversation_not_found: entry('needsPerson', "Open the conversation in the round's tab, or run: surf recover ID"),
  stalled: entry('needsPerson', 'Look at its tab, then run `surf retry ID` (or, if it was sent, `surf recover ID`).'),
  extension_conflict: entry(
    'needsPerson',
    "Close the other extension's menu in the tab, or keep that extension off the site (chrome://extensions, Details, Site access). A round then goes on by itself.",
  ),
  tab_refused: entry(
    'needsPerson',
    'Look at the tab, or close it; the round goes on by itself once it has a usable one. See: surf doctor',
  ),
  debugging_cancelled: entry(
    'needsPerson',
    "To let surf go on, run `surf reconnect`, or press Return in the extension's popup. The bar stays while surf works.",
  ),
  rate_limited: entry(
    'failure',
    'Let the limit lift, then run `surf retry ID` (or, if it was sent, `surf recover ID`).',
  ),
  site_unreachable: entry('unfinished', 'Check the network; the round goes on by itself: surf result ID --wait'),
  conversation_full: entry('failure', 'Start a new chat: surf ask PROMPT'),
  conversation_mismatch: entry('failure', 'Check that this account can open the conversation: surf status ID'),
  conversation_busy: entry('failure', 'Let the answer in that conversation finish, then run: surf retry ID'),
  tab_gone: entry('failure', 'See the open tabs: surf tab.list'),
  tab_mismatch: entry('failure', 'See what each tab shows: surf tab.list'),
  sentinel_reused: entry('failure', 'Use a new sentinel, or collect the old answer: surf extract MARKER'),
  sentinel_not_found: entry('failure', 'Check the sentinel, and scroll its message into view. See: surf tab.list'),
  layout_changed: entry('failure', 'See what the page showed: surf show ID'),
  model_verification_failed: entry('failure', 'See what the account offers: surf models --provider PROVIDER'),
  quota_exhausted: entry('failure', 'Nothing was sent. Choose another, or once the allowance is back: surf retry ID'),
  upload_failed: tryAgain,
  attachment_not_proven: lookAgain,
  prompt_not_entered: tryAgain,
  prompt_rejected: entry('failure', 'Shorten or change the prompt, then run: surf ask'),
  send_not_accepted: tryAgain,
  provider_error: entry('failure', 'Ask again in the same conversation: surf ask --url URL PROMPT'),
  answer_cut_off: entry('failure', 'Ask for the rest: surf ask --url URL "Continue"'),
  artifact_missing: entry('failure', 'Ask for it in the same conversation: surf ask --url URL PROMPT'),
  artifact_refused: entry('failure', 'Ask for it to be made again: surf ask --url URL PROMPT'),
  download_failed: entry('failure', 'Fetch it again, without sending: surf recover ID'),
  plan_missing: entry('failure', 'To take the zip as it is: surf result ID --output-dir DIR'),
  source_audit_failed: entry('failure', 'Ask for the sources: surf ask --url URL --require-source-audit PROMPT'),
  schema_mismatch: entry('failure', 'Its text is kept. Ask for it again: surf ask --url URL --schema FILE PROMPT'),
  extract_failed: entry('failure', 'Its text is kept. Take one of its blocks: surf result ID --extract code --block N'),
  mode_unavailable: tryAgain,
  mode_not_run: entry('failure', 'See what it said, and whether the account has that mode left: surf show ID'),
  submitted_no_response_proof: lookAgain,
  witness_mismatch: lookAgain,
  deadline_exceeded: lookAgain,
  parent_failed: entry('failure', 'Once its parent has an answer, run: surf retry ID'),
  crash_loop: entry('failure', 'See `surf logs`, then run `surf retry ID` (or, if it was sent, `surf recover ID`).'),
};

export const errors = {
  ...roundErrors,
  ...modelErrors,
  ...remoteErrors,
  ...gitErrors,
  cancelled: entry('failure', 'See how far it got: surf show ID'),
  not_finished: entry('unfinished', 'The round goes on. Collect it with: surf result ID --wait'),
  interrupted: entry('interrupted', 'Recover with: surf result ID'),
  answer_rewritten: entry('failure', 'Send the same request again for the whole answer, or run: surf result ID'),
  wrong_state: entry('failure', 'See where it stands: surf status ID'),
  record_corrupt: entry('failure', 'It is set aside and will not run. Its stored text is in: surf backup FILE'),
  record_too_new: entry('failure', 'It is left as it is. Upgrade surf on this machine, then run the command again.'),
  verify_command_failed: entry('failure', 'Read its output in the log that the meta names.'),
  verification_failed: entry('failure', 'Write the files again: surf result ID --output-dir DIR'),

  bad_usage: entry('usage', 'See: surf --help'),
  bad_setting: entry('usage', 'Correct it, then check with: surf config'),
  out_of_scope: entry('failure', "Nothing was done. Ask the engine's owner for a credential with that scope."),
  policy_denied: entry(
    'failure',
    "Only the policy's owner can allow it, in that file. No flag lifts a rule of the home's.",
  ),
  bad_policy: entry('usage', 'Correct the file. Until then, nothing that it might forbid is done.'),
  empty_prompt: entry('usage', 'Give a prompt: surf ask "…", or --input FILE, or on stdin.'),
  prompt_too_large: entry('usage', 'Split it over several rounds with: surf follow ID PROMPT'),
  input_unreadable: entry('usage', 'Check the path and its permissions, then run the command again.'),
  file_too_large: entry('usage', 'Compress or split it, then run the command again.'),
  input_not_text: entry('usage', 'Save it as UTF-8, then run the command again.'),
  output_unwritable: entry('usage', 'Name a file in a folder that you can write: --output FILE'),
  no_files_matched: entry('usage', 'Check the glob and the folder. A name that starts with a dot must be spelt out.'),
  sensitive_blocked: entry('usage', 'Leave it out, or read it through and add --allow-sensitive.'),
  symlink_escapes: entry('usage', 'Leave it out, or name its target.'),
  context_too_large: entry('usage', 'Name fewer files. See their sizes with --dry-run.'),
  repomix_failed: entry('failure', 'Check that `repomix` runs in this folder, or leave out --repomix.'),
  clipboard_unavailable: entry(
    'failure',
    'Install xclip or wl-clipboard, or use --transport inline and redirect stdout.',
  ),
  unknown_provider: entry('usage', 'List them: surf providers'),
  unsupported: entry('usage', 'See what each site can do: surf providers'),
  unknown_round: entry('failure', 'List the rounds: surf rounds'),
  ambiguous_id: entry('usage', 'Give more of the id.'),
  unknown_profile: entry('usage', 'List them with `surf profiles`, or add one: surf login PROVIDER --profile NAME'),
  ambiguous_profile: entry('usage', 'Name one with --profile, or set SURF_PROFILE. See: surf profiles'),
  bad_schema: entry('usage', 'Correct the schema, then run the command again. Nothing was sent.'),
  bad_batch: entry('usage', 'Correct that line, then run the command again. Nothing was queued.'),
  unknown_batch: entry('failure', 'List the batches: surf batches'),
  batch_failed: entry('failure', 'See which, and why: surf rounds --state failed'),
  quorum_not_met: entry(
    'failure',
    'Ask the sites that never had it with `surf retry ID`, or look again: surf recover ID',
  ),
  tab_unavailable: entry('failure', 'See the open tabs in: surf dashboard'),
  tab_foreign: entry('failure', 'Choose a tab on the site from `surf tab.list`, or open one with --create-tab.'),
  tab_busy: entry('failure', 'Wait for the round, or stop it: surf cancel ID'),
  url_mismatch: entry('wrongUrl', 'See what each tab shows: surf tab.list'),
  ambiguous_url: entry('failure', 'Name one of them with --tab-id. See: surf tab.list'),
  ambiguous_tab: entry(
    'failure',
    'Say what the tab must show, with --expect-url or --expect-title. See: surf tab.list',
  ),
  unknown_project: entry('failure', 'List them with `surf bind`, or add one: surf bind NAME --create-tab'),
  binding_stale: entry('failure', 'Bind it again: surf bind NAME --tab-id N, or --create-tab'),
  file_damaged: entry('failure', 'It has been left as it was. Correct or remove it, then run the command again.'),
  key_conflict: entry('usage', 'Use another --key, or see the round that has it: surf status ID'),

  unknown_session: entry('failure', 'See the sessions: surf session.list'),
  session_exists: entry('failure', 'Use it, or close it first. See: surf session.list'),
  stale_ref: entry('failure', 'Nothing was done. Get fresh refs: surf read'),
  element_not_found: entry('failure', 'See the page with `surf read`, and its frames with `surf frame.list`.'),
  ambiguous_element: entry('failure', 'Nothing was done. Name one of them by its ref.'),
  element_covered: entry('failure', 'Close what covers it, then run the command again. See: surf read'),
  element_unusable: entry('failure', 'See the state of the page: surf read'),
  option_not_found: entry('failure', 'Nothing was changed. Choose one of those listed.'),
  dialog_open: entry('failure', 'Run `surf dialog.accept` or `surf dialog.dismiss`.'),
  no_dialog: entry('failure', 'See whether one is open: surf dialog.info'),
  frame_gone: entry('failure', 'Choose another from `surf frame.list`, or run: surf frame.main'),
  page_unresponsive: entry('failure', 'Allow more with --timeout, or close the tab.'),
  page_timeout: entry('failure', 'Allow more with --timeout, or see the page: surf read'),
  page_login: entry('failure', 'A person must sign in there: surf wait --human'),
  page_challenge: entry('failure', 'A person must pass the check: surf wait --human'),
  page_not_found: entry('failure', 'Check the address, or see the page: surf read'),
  page_error: entry('failure', 'See what the page says: surf read'),
  fetch_failed: entry('failure', 'Check the address. For another site, leave out the tab: surf page.fetch URL'),
  unknown_state: entry('failure', 'Get a new token: surf perceive'),
  script_failed: entry('failure', 'Correct the script. What it did before it failed has not been undone.'),
  navigation_failed: entry('failure', 'Check the address and the network. See where the tab is: surf tab.list'),
  bad_selector: entry('usage', 'Correct the selector, or leave it out to get the main content.'),
  selector_unmatched: entry(
    'failure',
    'Leave out --selector to see the content, or use --selector body for all of it.',
  ),
  unsupported_content: entry('failure', 'Download it, and open it with a program for that type.'),
  content_unreadable: entry('failure', 'Open the address in a browser: surf go ADDRESS'),

  bad_workflow: entry('usage', 'Correct it, then check with: surf workflow.validate FILE'),
  workflow_changed: entry(
    'usage',
    'Put that step back as it was, and see what has run with `surf show ID`. To take every step anew: surf do --file FILE',
  ),
  unknown_workflow: entry('usage', 'List them: surf workflow.list'),
  unknown_playbook: entry('usage', 'List them: surf playbook list'),
  unknown_record: entry('usage', 'List them: surf pb record list'),
  nothing_recorded: entry('failure', 'Record it: surf pb record start SITE --op OP --network'),
  not_a_read: entry('failure', 'Leave out --read to save it as a write, or pause the recording for that part.'),
  bad_client: entry('failure', 'Make it again: surf pb client derive SITE --op OP --out DIR'),
  target_moved: entry('failure', "Nothing was done to it. Correct the step's target, or record the operation again."),
  not_trusted: entry('usage', 'Trust it again or, to go back to the one that it replaces, trust it with --revoke.'),
  unknown_run: entry('failure', 'List the runs: surf runs'),
  write_not_allowed: entry('usage', 'Add --write if you mean to make this change.'),
  approval_needed: entry(
    'needsPerson',
    'Approve with `surf resume ID --step STEP`, or refuse with: surf resume ID --reject --step STEP',
  ),
  input_needed: entry('needsPerson', 'Answer with: surf resume ID --input TEXT --step STEP'),
  decision_needed: entry(
    'needsPerson',
    'Look at the tab. If the step took effect, run `surf resume ID --skip --step STEP`; if not: surf resume ID --retry --step STEP',
  ),
  steps_failed: entry('failure', 'See which, and why: surf show ID'),
  workflow_failed: restart,
  bad_value: restart,
  limit_exceeded: entry(
    'failure',
    'See the limits in docs/workflows.md. To pass over the step: surf resume ID --skip --step STEP',
  ),
  rejected: restart,
  not_answered: restart,
  request_failed: restart,

  goal_not_reached: restart,
  target_not_found: restart,
  incomplete_search: restart,
  no_progress: restart,
  low_confidence: restart,
  ambiguous_target: restart,
  invalid_binding: restart,
  unsupported_control: restart,
  assertion_mismatch: restart,
  budget_exhaustion: restart,
  stale_identity: restart,
  origin_changed: entry('failure', 'A semantic command stays on one origin. If you mean to go there: surf go URL'),

  invalid_url: entry('usage', 'Give an address such as https://example.com/page.'),
  unsupported_scheme: entry('usage', 'Give an address that starts with http:// or https://.'),
  credential_url: entry('usage', 'Leave them out. For a page behind a login, add --browser-session user.'),
  private_network: entry('usage', 'If you mean to read from your own machine or network, add --allow-private.'),
  sensitive_query: entry('usage', 'Leave the secret out of the address, or read it with --browser-session user.'),
  host_not_found: entry('failure', 'Check the address and the network.'),
  request_broken: entry('failure', 'Check the address and the network, then run the command again.'),
  fetch_timeout: entry('failure', 'Allow more with --timeout-ms.'),
  response_too_large: entry('failure', 'Allow more with --max-bytes.'),
  too_many_redirects: entry('failure', 'The site may need cookies. Read it in a browser: add --browser required.'),
  browser_required: entry('failure', 'Read it in a browser: add --browser required.'),
  paywall: entry('failure', 'If you subscribe, read it in your own browser: add --browser-session user.'),
  no_content: entry('failure', 'Check the address, or look at the page in a browser.'),

  no_search_source: entry(
    'usage',
    'Pipe results in with --stdin-results, set SURF_SEARXNG_URL, or add --deep, which sends one prompt to a chat site.',
  ),
  bad_results: entry('usage', "Give JSON: a list of rows that each have a `url`, or a search service's whole reply."),
  search_failed: entry(
    'failure',
    'Check the instance that SURF_SEARXNG_URL names, or give results with --stdin-results.',
  ),

  sandboxed: entry('failure', 'Allow that path in the sandbox, or run `surf up` outside it.'),
  settings_conflict: entry('failure', 'Unset it, or stop the engine so that it starts with yours: surf down'),
  store_changed: entry('failure', 'Set SURF_REDIS_URL as it was, or change stores with: surf down --forget-store'),
  archived_elsewhere: entry('failure', 'Run `surf up` on that machine, then run the command again.'),
  engine_outdated: entry('failure', 'Restart the engine: surf down && surf up'),
  engine_unavailable: entry('failure', 'See why: surf doctor'),
  redis_missing: entry(
    'failure',
    'Install it (`sudo apt-get install redis-server`, `brew install redis`) or set SURF_REDIS_URL.',
  ),
  redis_unavailable: entry(
    'failure',
    'Start Redis or correct SURF_REDIS_URL, then run the command again. See: surf doctor',
  ),
  redis_unsafe: entry(
    'failure',
    'Set `appendonly yes`, `appendfsync always` and `maxmemory-policy noeviction`, or accept the risk with SURF_ALLOW_UNSAFE_REDIS=1.',
  ),
  dispatch_unconfirmed: entry('unfinished', 'It may have been queued. Before you ask again, run: surf status ID'),
  disk_full: entry('failure', 'Free some space, then run the command again.'),
  browser_missing: entry(
    'failure',
    'Install one (`sudo apt-get install chromium`, `brew install --cask google-chrome`) or set SURF_CHROME.',
  ),
  browser_unreachable: entry('failure', 'Start the browser or correct SURF_CDP_URL. See: surf doctor'),
  browser_asking: entry('unfinished', "Press Allow in Chrome's dialog; rounds then go on by themselves."),
  browser_refused: entry('needsPerson', 'To have Chrome ask again, run: surf reconnect'),
  browser_tab_taken: entry(
    'unfinished',
    "Return the tab in the extension's popup, or close it; the round then goes on.",
  ),
  outcome_unknown: entry('failure', 'It was not tried again. Look at the tab before you repeat it.'),
  unknown_request: entry('failure', 'See the ids: surf network'),
  body_not_kept: entry('failure', 'Keep every body with `surf network --body-mode all`, then make the request again.'),
  unknown_cookie: entry('failure', 'See the cookies: surf cookie.list'),
  trace_running: entry('failure', 'End it, in the tab that began it: surf perf.stop'),
  no_trace: entry('failure', 'Start one: surf perf.start'),
  check_failed: entry('failure', 'Look at a page that failed: surf go URL, then surf console'),
  extension_required: entry(
    'failure',
    'Connect your own Chrome with `surf setup`, or name its profile with --profile.',
  ),
  extension_missing: entry('failure', 'Run: surf install'),
  extension_outdated: entry('failure', 'Run: surf extension.reload'),
  unhealthy: entry('failure', 'Follow the fixes listed, then run: surf doctor'),
  internal: entry('failure', 'This is a fault in surf. The details are in: surf logs'),
} satisfies Record<string, Entry>;

export type ErrorCode = keyof typeof errors;

export interface Failure {
  code: ErrorCode;
  message: string;
  hint: string;
  details: Record<string, unknown>;
}

interface FailureOptions {
  /** `id`, `provider`, `conversation_url` and `step` also fill in the hint. */
  details?: { id?: string; provider?: string; conversation_url?: string; step?: number; [name: string]: unknown };
  hint?: string;
}

export function failure(code: ErrorCode, message: string, { details = {}, hint }: FailureOptions = {}): Failure {
  const words: Record<string, string | undefined> = {
    ID: details.id,
    PROVIDER: details.provider,
    URL: details.conversation_url,
    STEP: details.step?.toString(),
  };
  const filled = hint ?? errors[code].hint.replaceAll(/\b(ID|PROVIDER|URL|STEP)\b/g, (word) => words[word] ?? word);
  return { code, message, hint: filled, details };
}

/** A failure as a thrown error. Its `cause` stays in this process: only `failure` is stored or sent to a caller. */
export class SurfError extends Error {
  override readonly name = 'SurfError';
  readonly code: ErrorCode;
  readonly failure: Failure;

  constructor(code: ErrorCode, message: string, options: FailureOptions & { cause?: unknown } = {}) {
    super(message, 'cause' in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.failure = failure(code, message, options);
  }
}

/** The error for a failure that another process, or a stored record, has reported. */
export const errorOf = (reported: FailureOptions & Pick<Failure, 'code' | 'message'>): SurfError =>
  new SurfError(reported.code, reported.message, reported);

/** Any thrown value as a failure. What we did not throw on purpose is `internal`. */
export function failureOf(error: unknown): Failure {
  // A `CdpError` may carry a failure too, as when a link is cut during a call.
  if (error instanceof Error && 'failure' in error) return error.failure as Failure;
  return failure('internal', messageOf(error));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as ENOENT. */
export function errnoOf(error: unknown): string | undefined {
  return error instanceof SurfError ? undefined : (error as NodeJS.ErrnoException | undefined)?.code;
}

const causes: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  ENOTDIR: 'part of its path is a file',
  EROFS: 'the file system is read-only',
};

/** Why a file cannot be used, in words. */
export const causeOf = (error: unknown): string => causes[errnoOf(error) ?? ''] ?? messageOf(error);

/** For MCP, whose tools replace no file. */
export const alreadyExists = (path: string): SurfError =>
  new SurfError('output_unwritable', `${path} already exists, and this tool replaces nothing.`, {
    hint: 'Name a new file, or a new or empty folder.',
  });

/** For a command that does not apply to the round, panel or run as it stands. */
export const wrongState = (id: string, message: string, hint?: string): SurfError =>
  new SurfError('wrong_state', message, { details: { id }, hint });

/** For what a schema cannot say, such as that two flags go together. */
export const misuse = (command: string, message: string): SurfError =>
  new SurfError('bad_usage', message, { hint: `See: surf ${command} --help` });
