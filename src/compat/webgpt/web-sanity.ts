import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { misuse } from '../../base/errors.ts';
import { ignoredToggle, text, toggle } from '../../contract/fields.ts';
import { tabFields } from '../../contract/tabs/fields.ts';
import {
  defineCompatCommand,
  report,
  roundTraits,
  type CompatCommand,
  type Host,
  type Report,
} from '../compat-command.ts';
import { CheckRun } from './check-run.ts';
import { checkFlags, ping, type CheckFlags } from './checks.ts';
import { checkFullRound } from './sanity.ts';
import { oracleOf } from './site-names.ts';

const DEFAULT_SITES = ['chatgpt', 'gemini', 'kimi', 'perplexity'];
const KNOWN_SITES = [...DEFAULT_SITES, 'claude', 'grok'];
const LOG_LINES = 40;

const tabOf = (title: string) => tabFields.tab_id.meta({ value: 'N', description: `Use this ${title} tab` });
const { activate, profile, timeout, output_dir } = checkFlags.shape;

const flags = z.strictObject({
  only: text(
    'NAME[,NAME]',
    `Check only these: ${KNOWN_SITES.map(oracleOf).join(', ')}; by default the first four`,
  ).optional(),
  webgpt_tab_id: tabOf('ChatGPT'),
  gemini_tab_id: tabOf('Gemini'),
  kimi_tab_id: tabOf('Kimi'),
  full_webgpt: toggle("Add webgpt.sanity's longer round"),
  lock_contention_self_test: ignoredToggle('there is no lock on the browser, so nothing is tested'),
  activate,
  profile,
  timeout,
  output_dir,
});
type Flags = z.output<typeof flags>;

function providersIn({ only, full_webgpt }: Flags): string[] {
  const named = only?.split(',').map((name) => {
    const provider = KNOWN_SITES.find((one) => [one, oracleOf(one)].includes(name.trim()));
    if (!provider)
      throw misuse('web.sanity', `--only: "${name}" is not one of ${KNOWN_SITES.map(oracleOf).join(', ')}.`);
    return provider;
  });
  if (full_webgpt && named && !named.includes('chatgpt'))
    throw misuse('web.sanity', '--full-webgpt needs webgpt in --only.');
  return [...new Set(named ?? DEFAULT_SITES)];
}

/** The site's open tabs, and the end of the worker's log. */
async function debugBundle({ client, signal }: Host, provider: string, asked: CheckFlags) {
  const tabs = await client.call('tab.list', { profile: asked.profile }, { signal }).catch(() => []);
  const log = await readFile(join(client.paths.logs, 'worker.log'), 'utf8').catch(() => '');
  const onSite = tabs.filter(({ url }) => URL.parse(url)?.hostname.split('.').includes(provider));
  const lines = onSite.map(({ id, title, url }) => `${id}\t${title}\t${url}`);
  return ['# Tabs', ...lines, '', '# Log', ...log.split('\n').slice(-LOG_LINES)].join('\n');
}

async function checkSite(checkRun: CheckRun, provider: string, given: Flags) {
  const { host } = checkRun;
  const oracle = oracleOf(provider);
  const tab_id = { chatgpt: given.webgpt_tab_id, gemini: given.gemini_tab_id, kimi: given.kimi_tab_id }[provider];
  const asked = { activate: given.activate, profile: given.profile, timeout: given.timeout, provider };
  const where = { ...asked, tab_id, create_tab: tab_id === undefined, allow_unverified_tab_id: true };
  const { meta, answer } = await ping(checkRun, where, oracle);
  if (answer && given.full_webgpt && provider === 'chatgpt')
    await checkFullRound(checkRun, where, join(oracle, 'full'));
  const ok = checkRun.hasPassedIn(oracle);
  if (!ok) await checkRun.saveEvidence(join(oracle, 'debug-bundle.txt'), await debugBundle(host, provider, asked));
  // A test prompt must not go out days later, when somebody signs in. Cancelling closes the tab that the bundle lists.
  if (meta.round_id && !meta.finished_at) await host.client.call('cancel', { id: meta.round_id }).catch(() => {});
  const { proof_status, failure, round_id, meta_output } = meta;
  return { oracle, ok, proof_status, failure, round_id, meta_output };
}

async function run(given: Flags, host: Host): Promise<Report> {
  const providers = providersIn(given);
  const stamp = new Date().toISOString().replaceAll(/[-:]|\.\d+/g, '');
  const checkRun = CheckRun.inFolder(host, stamp, given.output_dir, 'web-sanity');
  if (given.lock_contention_self_test) {
    const reason = 'Each round holds only its own tab: there is no lock on the browser to contend for.';
    const result = { status: 'skipped', reason, blocker: null, output_dir: checkRun.folder };
    await checkRun.saveEvidence('result.json', result);
    return report(result, `Skipped. ${reason}`);
  }
  const oracles = await Promise.all(providers.map((provider) => checkSite(checkRun, provider, given)));
  const rows = oracles.map((one) => [one.oracle, one.ok ? 'pass' : 'fail', one.proof_status, one.failure ?? '']);
  const table = [['Oracle', 'Result', 'Proof', 'Failure'], ['---', '---', '---', '---'], ...rows];
  await checkRun.saveEvidence(
    'sanity-report.md',
    `# Web sanity\n\n${table.map((row) => `| ${row.join(' | ')} |\n`).join('')}`,
  );
  return checkRun.finish('sanity-report.json', { oracles });
}

const webSanityCommand = (name: string, summary: string, example: string): CompatCommand =>
  defineCompatCommand({ name, summary, example: `surf ${name} ${example}`, ...roundTraits.once, input: flags, run });

export const webSanity = [
  webSanityCommand('web.sanity', 'Send a tiny prompt to each site at once, and write a report.', '--no-activate'),
  webSanityCommand('sanity web', 'The same as web.sanity.', '--only webperplexity'),
];
