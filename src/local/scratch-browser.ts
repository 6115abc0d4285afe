import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { launchChromeOnPipe, type Launch } from '../browser/links/chrome.ts';
import type { Link, LinkTimes } from '../browser/links/link.ts';
import { openPipeLink } from '../browser/links/pipe-link.ts';
import { startFailure } from '../browser/links/start-failure.ts';
import { terminate, type ProcessId } from '../home/processes.ts';

export interface ScratchFolder extends Disposable {
  path: string;
}

/** A temporary folder, which is removed when it is disposed of. */
export function scratchFolder(): ScratchFolder {
  const path = mkdtempSync(join(tmpdir(), 'surf-sim-'));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }) };
}

export interface ScratchBrowser extends AsyncDisposable {
  link: Link;
  process: ProcessId;
  profileDir: string;
}

/** Starts a browser with a throwaway profile, linked over a pipe. It quits with this process, even if that is killed. */
export async function startScratchBrowser(
  options: Omit<Launch, 'profileDir'>,
  times: LinkTimes,
): Promise<ScratchBrowser> {
  const folder = scratchFolder();
  const launch = { ...options, profileDir: folder.path };
  let browser: ProcessId | undefined;
  const dispose = async (): Promise<void> => {
    if (browser) await terminate(browser, 2000, true);
    folder[Symbol.dispose]();
  };
  try {
    const started = await launchChromeOnPipe(launch);
    browser = started.browser;
    const link = await openPipeLink(started.pipe, 'scratch', times).catch(() => Promise.reject(startFailure(launch)));
    return { link, process: browser, profileDir: folder.path, [Symbol.asyncDispose]: dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}
