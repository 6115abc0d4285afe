import { causeOf, SurfError } from '../../base/errors.ts';
import { parseJsonObject, readText } from '../../base/json-file.ts';
import { policyFileSchema, type Policy } from '../../contract/policy.ts';

/** The keys that agbrowse accepts and does nothing about. */
const UNENFORCEABLE = [
  'allowDownloads',
  'allowCrossOriginNavigation',
  'destructiveFormPolicy',
  'promptInjectionBoundary',
];

/** What each word of `--unsafe-allow` lifts. */
const lifts: Record<string, Partial<Policy>> = {
  evaluate: { allowEvaluate: true },
  'file-access': { allowFileAccess: true },
  'clipboard-write-intercept': { allowClipboardWrite: true },
};

/** The last policy that was parsed. The daemon reads the home's for every command, so that an edit applies at once. */
let last: { text: string; policy: Policy } | undefined;

const badPolicy = (file: string, flaw: string, errorCode = 'policy.schema-invalid', ruleId?: string): SurfError =>
  new SurfError('bad_policy', `The policy ${file} cannot be used: ${flaw.replace(/\.$/, '')}.`, {
    details: { errorCode, ruleId, policy: file },
  });

function parsePolicy(file: string, text: string): Policy {
  const given = parseJsonObject(text);
  const keys = Object.keys(policyFileSchema.shape);
  const unknown = Object.keys(given).find((key) => !keys.includes(key));
  if (unknown !== undefined) {
    const flaw = UNENFORCEABLE.includes(unknown)
      ? `surf cannot enforce "${unknown}", so remove it`
      : `"${unknown}" is not one of its keys, which are ${keys.join(', ')}`;
    throw badPolicy(file, flaw, 'policy.unknown-key', unknown);
  }
  const { data, error } = policyFileSchema.safeParse(given);
  if (data) return { ...data, source: file };
  const { path, message } = error.issues[0]!;
  throw badPolicy(file, `${String(path[0])}: ${message}`, undefined, String(path[0]));
}

export function readPolicy(file: string): Policy {
  try {
    const text = readText(file);
    // An editor empties a file while it saves it, and that must lift no rule.
    if (!text.includes('{')) throw new Error('expected one JSON object, such as {"deniedOrigins": ["example.com"]}');
    if (last?.text !== text || last.policy.source !== file) last = { text, policy: parsePolicy(file, text) };
    return last.policy;
  } catch (error) {
    throw error instanceof SurfError && error.code === 'bad_policy' ? error : badPolicy(file, causeOf(error));
  }
}

/** The policies of `--policy`, less the rules that `--unsafe-allow` names. The home's is never among them. */
export function callersPolicies(files: string[], unsafeAllow: string[] = []): Policy[] {
  const lifted = unsafeAllow.map((word) => {
    if (Object.hasOwn(lifts, word)) return lifts[word];
    throw new SurfError('bad_usage', `--unsafe-allow: expected one of: ${Object.keys(lifts).join(', ')}.`);
  });
  return files.map((file) => Object.assign({}, readPolicy(file), ...lifted) as Policy);
}
