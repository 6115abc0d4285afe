import { z } from 'zod';
import { roundTraits, defineCompatCommand } from '../compat-command.ts';
import { checkFlags, checkFocus, checkIdentity, checkTabs, ping } from './checks.ts';
import { Checkup } from './checkup.ts';
import { target } from './target.ts';

export const preflight = defineCompatCommand({
  name: 'webgpt.preflight',
  summary: 'Check that a tab is the ChatGPT tab that is meant; sends nothing.',
  example: 'surf webgpt.preflight --tab-id 837343233 --expect-title review --json',
  ...roundTraits.reads,
  input: z.strictObject(target.shape),
  async run(flags, host) {
    const checkup = new Checkup(host, null);
    const tab = await checkIdentity(checkup, flags);
    const focus = tab && (await checkFocus(checkup, tab.profile));
    return checkup.finish(null, {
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
    const checkup = Checkup.inFolder(host, 'roundtrip-preflight', flags.output_dir);
    const tabs = await checkTabs(checkup, flags.profile);
    const profile = flags.profile ?? (tabs?.find(({ id }) => id === flags.tab_id) ?? tabs?.[0])?.profile;
    await checkup.keep('tab-list.json', tabs ?? []);
    await checkup.keep('focus-before.json', (await checkFocus(checkup, profile, 'focus_before')) ?? {});
    const { meta } = await ping(checkup, flags);
    await checkup.keep('focus-after.json', (await checkFocus(checkup, profile, 'focus_after')) ?? {});
    return checkup.finish('roundtrip-preflight.json', { proof_status: meta.proof_status, meta });
  },
});
