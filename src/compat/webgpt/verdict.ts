import { dirname } from 'node:path';
import { matches } from '../../../machines/round/modes.ts';
import type { StoredRound } from '../../contract/rounds/file-formats.ts';
import type { Options } from './options.ts';

/** What each `proof_status` tells an agent to do. `DIR` stands for the round's folder. */
const actions = {
  response_proven: 'Use the clean output, and keep the raw output and this file as evidence.',
  not_submitted: 'The site does not have the prompt. Put right what is named, then submit again.',
  delivery_not_proven: 'Do not submit again. Look once more: surf webgpt.recover --artifact-dir DIR --finalize',
  submitted_no_response_proof:
    'Do not submit again, and do not take the raw output for whole. Once the answer has its sentinel: surf webgpt.recover --artifact-dir DIR --finalize',
  wrong_tab: 'Stop, and discard any text. Confirm the tab with surf webgpt.preflight before doing more.',
  degraded_focus: 'Stop. Do not submit again. Look once more: surf webgpt.recover --artifact-dir DIR --finalize',
  project_session_unproven: "Stop. Bind or target the conversation's own address, which has /c/ in it.",
  rate_limited: 'Wait for the limit to lift. Do not try again at once, or in another tab.',
};

const MISSING_DOWNLOAD = 'missing_webgpt_download_artifact';
export const FAILED_CHECK = 'verify_command_failed';

type ProofStatus = keyof typeof actions;

export interface Verdict {
  status: 'completed' | 'recovered_focus_changed' | 'missing_sentinel' | 'needs_attention' | 'failed';
  /** One of surf's error codes, or WebGPT's name for the failure where it has one. */
  failure: string | null;
  proof_status: ProofStatus;
  agent_diagnosis: string;
  agent_action: string;
}

/** Whether a rate limit ended the round. A cancelled round keeps no error, so its timeline is read. */
function endedOnRateLimit({ view, timeline }: StoredRound): boolean {
  return (
    view.proof_status === 'rate_limited' ||
    (view.state === 'cancelled' && !!timeline.at(-2)?.detail?.includes('rate_limited'))
  );
}

function unprovenStatusOf(stored: StoredRound): ProofStatus {
  const { view } = stored;
  if (endedOnRateLimit(stored)) return 'rate_limited';
  if (view.sent === 'no') return 'not_submitted';
  if (view.proof_status === 'wrong_tab' || view.error?.code === 'sentinel_not_found') return 'wrong_tab';
  if (view.sent === 'unknown') return 'delivery_not_proven';
  return view.focus_changed && view.ended_at ? 'degraded_focus' : 'submitted_no_response_proof';
}

/** How a proven answer falls short of the files that were asked for. */
function shortfallOf({ requiredFiles, wantedFiles, downloads, verification }: Options, { view }: StoredRound) {
  const missing = [
    ...requiredFiles.filter((pattern) => !view.artifacts.some((one) => matches(pattern, one))),
    ...wantedFiles.filter((pattern) => downloads?.every((one) => one.pattern !== pattern)),
  ];
  if (missing.length > 0) {
    return {
      failure: MISSING_DOWNLOAD,
      diagnosis: `The answer is whole, but no file that matches ${missing.join(', ')} could be had.`,
      action: `Do not implement from the prose. Ask for the file: surf follow ${view.id} PROMPT`,
    };
  }
  if (!downloads || !verification || verification.passed || (!verification.ran && verification.command === 'auto'))
    return undefined;
  const { command, ran, exit_code, reason, log } = verification;
  return {
    failure: FAILED_CHECK,
    diagnosis: ran
      ? `${command} ended with ${exit_code ?? 'a signal'} on the download.`
      : `${command} did not run: ${reason}`,
    action: ran ? `Read its output in ${log}` : 'Check the download yourself before you use it.',
  };
}

/** The meta's verdict, or undefined while the round is under way. A command that was refused has no round. */
export function verdictOn(options: Options, stored?: StoredRound): Verdict | undefined {
  const verdict = (
    status: Verdict['status'],
    failure: string | null,
    proof: ProofStatus,
    diagnosis: string,
    action?: string,
  ) => ({
    status,
    failure,
    proof_status: proof,
    agent_diagnosis: diagnosis,
    agent_action: action ?? actions[proof].replace('DIR', () => dirname(options.meta)),
  });
  const { halt } = options;
  if (!stored) return verdict('failed', halt!.code, 'not_submitted', halt!.message, `Nothing was sent. ${halt!.hint}`);

  const { view, round } = stored;
  if (view.state === 'captured') {
    if (view.proof === 'stream_end') {
      const diagnosis = "The answer's stream ended normally, but the answer does not end in the sentinel.";
      const action = `Do not submit again. The raw output has all that was written; judge it, or see: surf show ${view.id}`;
      return verdict('missing_sentinel', 'missing_sentinel', 'submitted_no_response_proof', diagnosis, action);
    }
    if (round.request.url?.includes('/project') && !view.conversation_url) {
      const diagnosis = "The round began on a project's home page, and its conversation never got an address.";
      return verdict('failed', 'project_conversation_url_unproven', 'project_session_unproven', diagnosis);
    }
    const short = shortfallOf(options, stored);
    if (short) return verdict('needs_attention', short.failure, 'response_proven', short.diagnosis, short.action);
    const diagnosis = `The answer to this round's own message ${view.proof === 'artifact' ? 'is an image, which has been checked and stored' : 'ends in its sentinel'}.`;
    return verdict(view.focus_changed ? 'recovered_focus_changed' : 'completed', null, 'response_proven', diagnosis);
  }

  const problem = view.error ?? halt;
  if (!problem) return undefined;
  const proof = unprovenStatusOf(stored);
  if (!view.ended_at) {
    const action = `Do not submit again: the round is still open, and these files will be completed. ${problem.hint}`;
    return verdict('needs_attention', problem.code, proof, problem.message, action);
  }
  const failure = proof === 'degraded_focus' ? 'focus_stolen_despite_no_activate' : problem.code;
  return verdict('failed', failure, proof, problem.message);
}
