import { SurfError } from './errors.ts';
import { originRefusalOf, type OriginRefusal, type OriginRules } from './origins.ts';

/** Each key of a policy that can refuse something, with agbrowse's code for that. */
const errorCodes = {
  deniedOrigins: 'policy.origin-denied',
  allowedOrigins: 'policy.origin-not-allowed',
  allowUploads: 'policy.upload-denied',
  allowEvaluate: 'policy.evaluate-denied',
  allowFileAccess: 'policy.file-access-denied',
  allowClipboardRead: 'policy.clipboard-read-denied',
  allowClipboardWrite: 'policy.clipboard-write-denied',
};
export type RuleId = keyof typeof errorCodes;

export function policyDenied(source: string, ruleId: RuleId, what: string, hint?: string): SurfError {
  return new SurfError('policy_denied', `The policy ${source} refuses ${what} (${ruleId}).`, {
    hint,
    details: { ruleId, errorCode: errorCodes[ruleId], policy: source },
  });
}

export const originDenied = ({ source, key, origin }: OriginRefusal): SurfError => policyDenied(source, key, origin);

export function assertOriginAllowed(policies: OriginRules[] | undefined, address: string): void {
  const refusal = policies && originRefusalOf(policies, address);
  if (refusal) throw originDenied(refusal);
}
