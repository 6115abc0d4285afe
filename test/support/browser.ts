import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { chromeAddress, launchChrome } from '../../src/browser/links/chrome.ts';
import { closeTarget, openLink, type Link } from '../../src/browser/links/link.ts';
import { terminate, type ProcessId } from '../../src/home/processes.ts';
import { findBrowser } from '../../src/home/programs.ts';
import type { Args, Method } from '../../src/browser/cdp-types.ts';

const program = () => findBrowser(process.env.SURF_CHROME || null);

/** The words with which Google's own builds of Chrome refuse the flag, in `extension_service.cc`. */
const REFUSAL = '--load-extension is not allowed in Google Chrome, ignoring.';

export interface LauncherOptions {
  /** With `pipe` it stands in for branded Chrome, and drops `--load-extension`. `silent pipe` does not say so. */
  link?: 'extension' | 'pipe' | 'silent pipe';
  /** The debugging port for the test's `Person`, which the engine never uses. Null for none. */
  personPort?: number | null;
}

/** A browser for the engine to manage, which can reach the simulator and nothing else. Each start adds a line to `launches`. */
export function writeLauncher(folder: string, flags: string[], { link, personPort = 0 }: LauncherOptions = {}) {
  const file = join(folder, 'chrome');
  const all = personPort === null ? flags : [...flags, `--remote-debugging-port=${personPort}`];
  const refuse = link === 'pipe' ? `echo '${REFUSAL}' >&2` : ':';
  const dropFlag = `for arg; do shift; case $arg in --load-extension=*) ${refuse};; *) set -- "$@" "$arg";; esac; done`;
  writeFileSync(
    file,
    `#!/bin/sh
echo >> '${folder}/launches'
${link?.endsWith('pipe') ? dropFlag : ''}
exec '${program()}' ${all.map((flag) => `'${flag}'`).join(' ')} "$@"
`,
  );
  chmodSync(file, 0o755);
  return file;
}

/** Sets the download folder of a profile that has yet to be used. */
export function setDownloadFolder(profileDir: string, folder: string): void {
  for (const path of [folder, join(profileDir, 'Default')]) mkdirSync(path, { recursive: true });
  writeFileSync(
    join(profileDir, 'Default', 'Preferences'),
    JSON.stringify({ download: { default_directory: folder } }),
  );
}

export async function startBrowser(profileDir: string, flags: string[], xDisplay?: string) {
  const process = await launchChrome({
    program: program(),
    profileDir,
    port: 0,
    display: xDisplay ? 'screen' : 'headless',
    flags: xDisplay ? [...flags, '--ozone-platform=x11', `--display=${xDisplay}`] : flags,
  });
  const { host } = new URL(await chromeAddress(process, profileDir));
  return { url: `http://${host}`, process, stop: () => terminate(process, 0, true) };
}

export interface TabInfo {
  targetId: string;
  url: string;
  attached: boolean;
}

/** The person at the browser, on a connection of their own. */
export class Person {
  link: Link | undefined;

  constructor(private readonly locate: () => { browser: ProcessId; profileDir: string }) {}

  async cdp() {
    if (!this.link || this.link.cdp.ended.aborted) {
      const { browser, profileDir } = this.locate();
      this.link = await openLink(await chromeAddress(browser, profileDir), { callMs: 30_000, freezeSeconds: 60 });
    }
    return this.link.cdp;
  }

  async tabs(): Promise<TabInfo[]> {
    return (await (await this.cdp()).call('Target.getTargets', { filter: [{ type: 'page' }] })).targetInfos;
  }

  /** Every tab but the blank one that the browser started with. */
  async busyTabs() {
    return (await this.tabs()).filter(({ url }) => url !== 'about:blank');
  }

  async siteTab() {
    const tabs = (await this.tabs()).filter(({ url }) => url.startsWith('https:'));
    if (tabs.length !== 1) throw new Error(`Expected one tab on the site, not ${JSON.stringify(tabs)}`);
    return tabs[0]!;
  }

  async open(url: string, background = false): Promise<string> {
    return (await (await this.cdp()).call('Target.createTarget', { url, background })).targetId;
  }

  async close({ targetId }: { targetId: string }) {
    await this.cdp();
    await closeTarget(this.link!, targetId);
  }

  async send<Name extends Method>({ targetId }: { targetId: string }, method: Name, ...args: Args<Name>) {
    const cdp = await this.cdp();
    const { sessionId } = await cdp.call('Target.attachToTarget', { targetId, flatten: true });
    try {
      return await cdp.sender(sessionId)(method, ...args);
    } finally {
      cdp.tell('Target.detachFromTarget', { sessionId });
    }
  }

  async evaluate(tab: { targetId: string }, expression: string) {
    return (await this.send(tab, 'Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true })).result
      .value;
  }

  leave() {
    this.link?.close();
  }
}
