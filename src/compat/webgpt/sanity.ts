import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../base/json-lines.ts';
import type { InputOf } from '../../contract/index.ts';
import { defineCompatCommand, roundTraits, type Host, type Report } from '../compat-command.ts';
import { CheckRun } from './check-run.ts';
import { checkFlags, checkFocus, checkIdentity, checkTabs, ping, runTestRound, type CheckFlags } from './checks.ts';
import { sidecarsOf } from './options.ts';
import { namesTab, target } from './target.ts';

const SECTIONS = ['Purpose', 'Steps', 'Risks'];
const SECTIONED_PROMPT = `Describe how a relay race is run, under these Markdown headings: ${SECTIONS.join(', ')}.
Use a numbered list under the second, and a small table under the third. Keep it under 200 words.`;

/** Opens a new tab if no tab or project is named, so that a check writes in nobody's conversation. */
const withTabChosen = (flags: CheckFlags): CheckFlags => ({
  ...flags,
  create_tab: flags.create_tab || !(namesTab(flags) || flags.project),
});

async function probeTab(checkRun: CheckRun, input: InputOf<'tab.probe'>, subfolder = '') {
  const describe = (): string => `of tab ${input.tab_id}, by the method cdp`;
  const probe = await checkRun.call(join(subfolder, 'screenshot'), 'tab.probe', input, describe);
  if (!probe) return undefined;
  await checkRun.saveEvidence(join(subfolder, 'screenshot.png'), Buffer.from(probe.screenshot_png_base64, 'base64'));
  await checkRun.saveEvidence(join(subfolder, 'page.txt'), probe.text);
  return probe;
}

export async function checkFullRound(checkRun: CheckRun, flags: CheckFlags, subfolder = '') {
  const { meta, answer } = await runTestRound(checkRun, withTabChosen(flags), SECTIONED_PROMPT, subfolder);
  const tab = { tab_id: meta.controlled_tab_id!, profile: flags.profile, click: false };
  const probe = answer ? await probeTab(checkRun, tab, subfolder) : undefined;
  const check = (name: string, ok: boolean, detail: string): void => checkRun.check(join(subfolder, name), ok, detail);
  const hasSections = new RegExp(SECTIONS.join('[^]*'), 'i').test(answer);
  if (answer) check('sections', hasSections, `it must have ${SECTIONS.join(', ')}`);
  if (probe) check('same_tab', probe.text.includes(meta.sentinel!), `${probe.url} must show this round's sentinel`);
  return { proof_status: meta.proof_status, screenshot_method: probe ? 'cdp' : null, meta };
}

async function fullRound(name: string, flags: CheckFlags, host: Host): Promise<Report> {
  const checkRun = CheckRun.inFolder(host, name, flags.output_dir);
  return checkRun.finish('sanity-result.json', await checkFullRound(checkRun, flags));
}

export const sanity = defineCompatCommand({
  name: 'webgpt.sanity',
  summary: 'Run a round with a structured answer, and picture its tab.',
  example: 'surf webgpt.sanity --tab-id 837343233',
  ...roundTraits.once,
  input: checkFlags,
  run: (flags, host) => fullRound('sanity', flags, host),
});

export const noActivateSanity = defineCompatCommand({
  name: 'webgpt.no-activate-sanity',
  summary: 'The same, and fail if the front tab or window changes.',
  example: 'surf webgpt.no-activate-sanity --tab-id 837343233',
  ...roundTraits.once,
  input: checkFlags,
  run: (flags, host) => fullRound('no-activate-sanity', { ...flags, activate: false }, host),
});

export const backgroundSanity = defineCompatCommand({
  name: 'webgpt.tab-id-background-sanity',
  summary: 'Read, click and picture a tab without showing it; sends nothing.',
  example: 'surf webgpt.tab-id-background-sanity --tab-id 837343233',
  ...roundTraits.once,
  input: z.strictObject({ ...target.shape, output_dir: checkFlags.shape.output_dir }),
  async run(flags, host) {
    const checkRun = CheckRun.inFolder(host, 'tab-id-background-sanity', flags.output_dir);
    const tab = await checkIdentity(checkRun, { ...flags, allow_unverified_tab_id: true });
    const before = tab && (await checkFocus(checkRun, tab.profile, 'focus_before'));
    const probe = before && (await probeTab(checkRun, { tab_id: tab.id, profile: tab.profile, click: true }));
    const after = probe && (await checkFocus(checkRun, tab.profile, 'focus_after'));
    if (after) {
      const [was, is] = [before, after].map((focus) =>
        [focus.focusedWindowId, ...focus.activeTabs.map(({ id }) => id).toSorted((one, other) => one - other)].join(),
      );
      checkRun.check('in_background', before.activeTabId !== tab.id, 'another tab must be in front');
      checkRun.check('js', probe.url === tab.url, `a script ran in ${probe.url}`);
      checkRun.check('click', probe.clicked, 'a trusted click must reach the page');
      checkRun.check('focus_unchanged', was === is, 'the front tab and window must not change');
    }
    return checkRun.finish('sanity-result.json', { tab_id: tab?.id ?? null, screenshot_method: probe ? 'cdp' : null });
  },
});

export const e2eSanity = defineCompatCommand({
  name: 'webgpt.e2e-sanity',
  summary: 'Check the link to the browser, then a round in a new tab and in any that is named.',
  example: 'surf webgpt.e2e-sanity --json',
  ...roundTraits.once,
  input: checkFlags,
  async run(flags, host) {
    const checkRun = CheckRun.inFolder(host, 'e2e-sanity', flags.output_dir);
    const { profile, activate, timeout, model, reasoning } = flags;
    const isReachable = (await checkTabs(checkRun, profile)) && (await checkFocus(checkRun, profile));
    const { unpacked, fresh, build, error } = await host.local.run('extension.fresh', {});
    // Over a debugging port there is no extension to be stale.
    if (unpacked !== null) checkRun.check('extension_fresh', fresh, error?.message ?? build, error);
    const scenarios: Record<string, object> = {};
    // The named tab is checked first, since the new one would make its bare id ambiguous.
    if (isReachable && (namesTab(flags) || flags.project) && (await checkIdentity(checkRun, flags)))
      scenarios.explicit_target = (await ping(checkRun, { ...flags, create_tab: false }, 'explicit-target')).meta;
    if (isReachable)
      scenarios.create_tab = (
        await ping(checkRun, { profile, activate, timeout, model, reasoning, create_tab: true }, 'create-tab')
      ).meta;
    return checkRun.finish('e2e-sanity-result.json', { scenarios, warnings: [] });
  },
});

const heartbeatSchema = z.object({
  assistant_message_chars: z.int().positive(),
  assistant_message_sha256: z.hash('sha256'),
  assistant_tail_excerpt: z.string().min(1),
  assistant_sentinel_seen: z.literal(true),
  assistant_stable_poll_count: z.int(),
});

export const monitoringSanity = defineCompatCommand({
  name: 'webgpt.monitoring-sanity',
  summary: 'Run a round, and check its heartbeat and events.',
  example: 'surf webgpt.monitoring-sanity --json',
  ...roundTraits.once,
  input: checkFlags,
  async run(flags, host) {
    const checkRun = CheckRun.inFolder(host, 'monitoring-sanity', flags.output_dir);
    const { meta, answer } = await ping(checkRun, withTabChosen(flags));
    if (answer) {
      const { heartbeat, events } = sidecarsOf({ meta: meta.meta_output });
      const lacking = heartbeatSchema
        .safeParse(parseJson(readFileSync(heartbeat, 'utf8')))
        .error?.issues.map(({ path }) => path.join());
      const lines = readFileSync(events, 'utf8').trimEnd().split('\n');
      const snapshots = lines.filter((line) => (JSON.parse(line) as { event: string }).event === 'assistant_snapshot');
      checkRun.check('heartbeat', !lacking, lacking ? `it lacks ${lacking.join(', ')}` : heartbeat);
      checkRun.check('events', snapshots.length > 0, `${snapshots.length} snapshots of the answer`);
    }
    const claims = {
      proves: answer ? ['A round in this browser ended in its sentinel.', 'The checks that passed.'] : [],
      does_not_prove: [
        'That a heartbeat shows an answer to be whole.',
        ...(answer && (flags.model ?? flags.reasoning) ? [] : ['That any model or reasoning level was chosen.']),
      ],
    };
    return checkRun.finish('monitoring-sanity-result.json', {
      mocked: false,
      live: true,
      claims,
      proof_status: meta.proof_status,
      meta,
    });
  },
});
