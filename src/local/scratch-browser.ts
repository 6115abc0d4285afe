import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromeAddress, launchChrome, type Launch } from '../browser/links/chrome.ts';
import { terminate } from '../home/processes.ts';

export interface ScratchBrowser extends AsyncDisposable {
  cdpUrl: string;
  /** A temporary folder, which is removed with the browser. */
  scratch: string;
}

/** Starts a browser with a throwaway profile. */
export async function startScratchBrowser(launch: Omit<Launch, 'profileDir'>): Promise<ScratchBrowser> {
  const scratch = mkdtempSync(join(tmpdir(), 'surf-sim-'));
  const profileDir = join(scratch, 'browser');
  const browser = await launchChrome({ ...launch, profileDir });
  const dispose = async (): Promise<void> => {
    await terminate(browser, 2000, true);
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
  };
  try {
    const { host } = new URL(await chromeAddress(browser, profileDir));
    return { cdpUrl: `http://${host}`, scratch, [Symbol.asyncDispose]: dispose };
  } catch (error) {
    await dispose();
    throw error;
  }
}
