import { lintSource } from '@secretlint/core';
import { secretLintProfiler } from '@secretlint/profiler';
import { creator as patternRule } from '@secretlint/secretlint-rule-pattern';
import { rules as recommended } from '@secretlint/secretlint-rule-preset-recommend';

// The profiler is always on, and keeps every mark: its time is quadratic in the number of files.
secretLintProfiler.mark = () => {};

/**
 * The secrets that secretlint's preset misses. Its rule for private keys skips short ones, encrypted ones, and any in a
 * diff. Each pattern needs a clue in prefilter.ts.
 */
const patterns = Object.entries({
  'a private key': /PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[^]){0,200}?[A-Za-z0-9+/]{60}/,
  'a PuTTY private key': /Private-Lines: \d+\s/,
  'an age private key': /AGE-SECRET-KEY-1[A-Z0-9]{58}/,
  'an AWS access key': /\b(?:AKIA|ASIA)[A-Z2-7]{16}\b/,
  // The first line of a PEM private key, as a kubeconfig or a Kubernetes secret encodes it.
  'a private key in Base64':
    /LS0tLS1CRUdJTi(?:BSU0EgUFJJVkFURS|BFQyBQUklWQVRF|BQUklWQVRF|BPUEVOU1NI|BFTkNSWVBURUQg)[\w+/]{60}/,
  // The password has a digit and a letter, and no character of a variable or a placeholder.
  'a password in an address':
    /:\/\/[^\s/:@'"]{0,100}:(?!\d+[?#])(?=[^\s/@]{0,200}\d)(?=[^\s/@]{0,200}[A-Za-z])[\w%!*+=~.^&-]{8,200}@[\w-]+(?:\.[\w-]+)+/,
  'an Azure storage key': /AccountKey=(?!Eby8vdM02x)[A-Za-z0-9+/]{86}==/,
  'a Google key': /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{28}|ya29\.[\w-]{60,})(?![\w-])/,
  "an AI service's key":
    /\b(?:sk-(?:ant-[a-z]+\d\d|proj|svcacct|or-v1)-[\w-]{40,}|(?:xai-|pplx-|gsk_)[A-Za-z0-9]{48,})/,
  'a Stripe key': /\b(?:[rs]k_live_[A-Za-z0-9]{20,}|whsec_[A-Za-z0-9]{32,})/,
  'a GitLab token': /\bgl(?:pat|rt|dt)-[\w-]{20,}/,
  "a package registry's token": /:_authToken=[\w+/=.-]{30,}|\bdckr_pat_[\w-]{27}/,
  "a cloud service's token":
    /\b(?:do[opr]_v1_[\da-f]{64}|sbp_[\da-f]{40}|hvs\.[\w-]{80,}|tskey-[a-z]+-\w+-\w{30,}|ATATT3[\w=-]{100,})/,
  'a Hugging Face token': /\bhf_[A-Za-z0-9]{34}\b/,
  'a PyPI token': /\bpypi-AgE[\w-]{50,}/,
}).map(([name, pattern]) => ({ name, patterns: [String(pattern)] }));

/** What is not reported: samples from manuals, and passwords of databases on the developer's own machine. */
const allows = [/EXAMPLE|x{8}|X{8}/, /@(localhost|127\.0\.0\.1|([\w-]+\.)*example\.\w+|[\w-]+)(:\d+)?([^\w.:-]|$)/].map(
  String,
);

type Rule = typeof patternRule;

/** Makes a rule report only its first finding. One is enough, and sorting thousands takes quadratic time. */
const firstOnly = (rule: Rule): Rule => ({
  ...rule,
  create(context, options) {
    let count = 0;
    const report: typeof context.report = (found) => (count++ === 0 ? context.report(found) : undefined);
    return rule.create({ ...context, report }, options);
  },
});

/** Every rule but the one for `secretlint-disable` comments: those allow a secret to be committed, not to be sent. */
export const rules = [patternRule, ...recommended]
  .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
  .map((rule) => ({ id: rule.meta.id, rule: firstOnly(rule as Rule), options: { patterns, allows } }));

/** The first secret in a text, as its kind and line and never its value. */
export async function scan(text: string): Promise<string | undefined> {
  const { messages } = await lintSource({
    source: { content: text, filePath: 'text', ext: '.txt', contentType: 'text' },
    options: { config: { rules }, noPhysicFilePath: true },
  });
  const [first] = messages;
  if (!first) return undefined;
  const kind = (first.data as { PATTERN_NAME?: string } | undefined)?.PATTERN_NAME ?? `a secret (${first.messageId})`;
  return `${kind} on line ${first.loc.start.line}`;
}
