import { limitsOrigins } from '../../base/origins.ts';
import { assertOriginAllowed, policyDenied, type RuleId } from '../../base/policy-errors.ts';
import type { Need } from '../../contract/needs.ts';
import type { Policy } from '../../contract/policy.ts';
import { isWithin, realPath } from './scope.ts';

/** The key by which a policy refuses a need, if it does. `folder` holds a remote caller's own files. */
function ruleAgainst(policy: Policy, { reach, path, isImplied }: Need, folder?: string): RuleId | false {
  switch (reach) {
    case 'scripts':
      return !policy.allowEvaluate && 'allowEvaluate';
    case 'uploads':
      return !policy.allowUploads && 'allowUploads';
    case 'clipboardRead':
      return !policy.allowClipboardRead && 'allowClipboardRead';
    case 'clipboardWrite':
      return !policy.allowClipboardWrite && 'allowClipboardWrite';
    case 'filePages':
      return !policy.allowFileAccess && 'allowFileAccess';
    case 'files': {
      const isExempt = isImplied || path === '-' || (path !== undefined && isWithin(folder, path));
      return policy.allowFileAccess === false && !isExempt && 'allowFileAccess';
    }
    case 'otherSites':
      return limitsOrigins(policy) && (policy.deniedOrigins.length > 0 ? 'deniedOrigins' : 'allowedOrigins');
    default:
      return false;
  }
}

/** Refuses the first need that any of the policies is against. So a further policy can only narrow. */
export function assertWithinPolicies(policies: Policy[], needs: Need[], folder?: string): void {
  for (const need of needs) {
    const { url, path, isChange, by } = need;
    if (url) assertOriginAllowed(policies, url);
    for (const policy of policies) {
      const ruleId = ruleAgainst(policy, need, folder);
      if (ruleId) throw policyDenied(policy.source, ruleId, by.replace(/^A(?=n? )/, 'a'));
      if (path && isChange && realPath(path) === realPath(policy.source))
        throw policyDenied(policy.source, 'allowFileAccess', 'to be overwritten', 'Name another file.');
    }
  }
}
