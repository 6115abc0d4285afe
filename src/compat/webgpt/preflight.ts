import { z } from 'zod';
import { annotateTabs } from '../../desktop/match-windows.ts';
import { defineCompatCommand, roundTraits } from '../compat-command.ts';
import { CheckRun } from './check-run.ts';
import { checkFlags, checkFocus, checkIdentity, checkTabs, ping } from './checks.ts';
import { target } from './target.ts';

export const preflight = defineCompatCommand({
  name: 'webgpt.preflight',
  summary: 'Check that a tab is the ChatGPT tab that is meant; sends nothing.',
  example: 'surf webgpt.preflight --tab-id 837343233 --expect-title review --json',
  ...roundTraits.reads,
  input: z.strictObject(target.shape),
  async run(flags, host) {
    const checkRun = new CheckRun(host, null);
    const tab = await checkIdentity(checkRun, flags);
    const focus = tab && (await checkFocus(checkRun, tab.profile));
    return checkRun.finish(null, {
      tab_id: tab?.id ?? null,
      tab: tab ?? null,
      focus: focus ?? null,
      foreground_controlled_user_visible: !!focus && focus.activeTabId === tab.id,
    });
  },
});

export const roundtripPreflight = defineCompatCommand({
  name: 'webgpt.roundtrip-preflight',
  summary: 'Send a tiny prompt through a tab, and keep the evidence.',
  example: 'surf webgpt.roundtrip-preflight --tab-id 837343233 --no-activate --timeout 60 --json',
  ...roundTraits.once,
  input: checkFlags,
  async run(flags, host) {
    const checkRun = CheckRun.inFolder(host, 'roundtrip-preflight', flags.output_dir);
    const tabs = await checkTabs(checkRun, flags.profile);
    const profile = flags.profile ?? (tabs?.find(({ id }) => id === flags.tab_id) ?? tabs?.[0])?.profile;
    await checkRun.saveEvidence('tab-list.json', tabs ?? []);
    const kde = await host.local.run('kde.spaces', {});
    if (kde.kde_available) await checkRun.saveEvidence('tab-list-kde.json', annotateTabs(tabs ?? [], kde));
    await checkRun.saveEvidence('focus-before.json', (await checkFocus(checkRun, profile, 'focus_before')) ?? {});
    const { meta } = await ping(checkRun, flags);
    await checkRun.saveEvidence('focus-after.json', (await checkFocus(checkRun, profile, 'focus_after')) ?? {});
    return checkRun.finish('roundtrip-preflight.json', { proof_status: meta.proof_status, meta });
  },
});
