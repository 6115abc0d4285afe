import { RETURN_MS } from '../../browser/links/extension/extensions.ts';
import { closeTarget, type Link } from '../../browser/links/link.ts';
import { failureOf, messageOf, SurfError } from '../../base/errors.ts';
import type { OutputOf } from '../../contract/index.ts';
import { extensionProfiles, forgetExtensionProfile } from '../../home/extension.ts';
import { isCursorProfile } from '../../home/cursor.ts';
import { defaultProfileNames, localProfileNames, prefersExtension } from '../../home/profiles.ts';
import { listTabs } from '../../store/tabs.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { hasUnfinishedRounds } from '../../engine/browsers/needs.ts';
import { announcePresence } from '../../engine/fleet.ts';
import { allProfileNames, neverConnected, ownProfile } from '../../engine/profile-choice.ts';

type Report = OutputOf<'reach-browser'>['links'][number];

/** Tries what a round needs: a policy can forbid debugging in a browser that answers everything else. */
async function runScriptInNewTab(link: Link): Promise<void> {
  const { cdp } = link;
  const { targetId } = await cdp.call('Target.createTarget', { url: 'about:blank', background: true });
  try {
    const { sessionId } = await cdp.call('Target.attachToTarget', { targetId, flatten: true });
    await cdp.call('Runtime.evaluate', { expression: '0' }, sessionId);
  } catch (error) {
    throw new SurfError('browser_unreachable', `The browser would not run a script in a new tab: ${messageOf(error)}`, {
      cause: error,
      hint: 'See whether DeveloperToolsAvailability, in chrome://policy, forbids it.',
    });
  } finally {
    await closeTarget(link, targetId);
  }
}

/**
 * Counts, and with `fix` tidies, the tabs that surf marked but the store no longer knows, as after a restored session.
 * Only blank ones are closed: a person may have moved their own tab into surf's group.
 */
async function sweepLeftoverTabs({ hub, store }: Call, profile: string, link: Link, fix: boolean): Promise<number> {
  const extension = hub.extensions.connected.find((one) => one.profile === profile);
  // The browser is read before the store, since a tab is in the store before it is opened.
  const blank = await hub.tabs.unusedTargetsIn(link);
  const grouped = (await extension?.ask('Surf.idleTabs', {}))?.targetInfos.map(({ targetId }) => targetId) ?? [];
  const known = await Promise.all((await listTabs(store, profile)).map(({ tabId }) => hub.tabs.find(tabId)));
  const leftovers = [...new Set([...blank, ...grouped])].filter(
    (id) => !hub.warmTargets.has(id) && !known.some((tab) => tab?.targetId === id),
  );
  for (const targetId of fix ? leftovers : [])
    await (blank.includes(targetId) ? closeTarget(link, targetId) : link.cdp.call('Surf.ungroup', { targetId }));
  return leftovers.length;
}

async function examine(call: Call, profile: string, fix: boolean): Promise<Report> {
  const browser = call.hub.browserOf(profile);
  const { kind } = browser.profile;
  try {
    if (browser.trouble?.code === 'browser_asking') throw new SurfError('browser_asking', browser.trouble.message);
    const link = await browser.link();
    const { product } = await link.cdp.call('Browser.getVersion');
    const leftovers = await sweepLeftoverTabs(call, profile, link, fix);
    await runScriptInNewTab(link);
    return { profile, kind, outcome: { product, leftovers, way: browser.managed.running?.link } };
  } catch (error) {
    const { message, hint } = failureOf(error);
    return { profile, kind, outcome: { message, hint } };
  }
}

/**
 * Forgets absent extensions' idle profiles: a reinstalled extension is a new profile. One that returns keeps its name.
 */
async function forgetAbsent({ hub, store, paths }: Call): Promise<string[]> {
  const present = hub.extensions.connected.map(({ profile }) => profile);
  const forgotten: string[] = [];
  for (const profile of extensionProfiles(paths).filter((name) => present.length > 0 && !present.includes(name))) {
    if (await hasUnfinishedRounds(store, profile)) continue;
    forgetExtensionProfile(paths, profile);
    forgotten.push(profile);
  }
  return forgotten;
}

/** The profiles to examine. A managed browser that rounds would not use is not started just for that. */
async function profilesToReach(call: Call): Promise<string[]> {
  const usual = defaultProfileNames(call);
  // Cursor is often closed, which is no fault.
  const isRunning = (name: string): boolean => !isCursorProfile(name) && call.hub.browserOf(name).isRunning;
  const own = localProfileNames(call).filter((name) => usual.includes(name) || isRunning(name));
  if (own.length > 0 || prefersExtension(call)) return own;
  // A machine that only submits has no browser to reach, unless it is the only machine.
  const othersHaveOne = (await allProfileNames(call)).some((name) => !isCursorProfile(name));
  return othersHaveOne ? [] : [await ownProfile(call, undefined)];
}

const reachBrowser: Handler<'reach-browser'> = async ({ fix }, call) => {
  const { hub, paths } = call;
  const awaitsFirstExtension = (): boolean => prefersExtension(call) && extensionProfiles(paths).length === 0;
  const areAllHere = (): boolean =>
    !awaitsFirstExtension() && hub.extensions.connected.length >= extensionProfiles(paths).length;
  await hub.extensions.until(areAllHere, RETURN_MS);
  const forgotten = fix ? await forgetAbsent(call) : [];
  const links = await Promise.all((await profilesToReach(call)).map((profile) => examine(call, profile, fix)));
  if (awaitsFirstExtension()) {
    const { message, hint } = neverConnected(paths).failure;
    links.push({ profile: null, kind: 'extension', outcome: { message, hint } });
  }
  await announcePresence(call, hub);
  return { links, forgotten };
};

export const reachBrowserHandlers = { 'reach-browser': reachBrowser };
