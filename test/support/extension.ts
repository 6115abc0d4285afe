import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { EXTENSION_ID } from '../../src/contract/extension-protocol.ts';
import { extensionFiles } from '../../src/home/extension.ts';
import type { Paths } from '../../src/home/paths.ts';
import { processIdOf, signal } from '../../src/home/processes.ts';
import type { Person } from './browser.ts';
import { startSurf, type RunOptions } from './cli.ts';

export const POPUP_URL = `chrome-extension://${EXTENSION_ID}/popup.html`;
const pidFile = (paths: Paths) => join(paths.extension, 'host.pid');

/** What a person does once for a browser: `surf install`, and Developer mode. Returns the flag that loads it. */
export async function installExtension(profileDir: string, paths: Paths, options: RunOptions) {
  const { code, stderr } = await startSurf(['install', '--user-data-dir', profileDir], options).done;
  if (code !== 0) throw new Error(`surf install failed: ${stderr}`);
  mkdirSync(join(profileDir, 'Default'), { recursive: true });
  const preferences = { extensions: { ui: { developer_mode: true } } };
  writeFileSync(join(profileDir, 'Default/Preferences'), JSON.stringify(preferences));
  const { launcher, unpacked } = extensionFiles(paths);
  writeFileSync(
    launcher,
    readFileSync(launcher, 'utf8').replace('exec ', () => `[ "$1" = --check ] || echo $$ > '${pidFile(paths)}'\nexec `),
  );
  return `--load-extension=${unpacked}`;
}

/** Ends the host that the world's browser started last. */
export function killHost(paths: Paths) {
  const host = processIdOf(Number(readFileSync(pidFile(paths), 'utf8')));
  if (host) signal(host, 'SIGKILL');
}

async function workerOf(person: Person) {
  const { targetInfos } = await (await person.cdp()).call('Target.getTargets');
  return targetInfos.find(({ type, url }: any) => type === 'service_worker' && url.includes(EXTENSION_ID));
}

/** As Chrome does to save memory. False if it was not running. */
export async function stopWorker(person: Person) {
  const worker = await workerOf(person);
  if (worker) await (await person.cdp()).call('Target.closeTarget', { targetId: worker.targetId });
  return !!worker;
}

/** As the button in chrome://extensions does: the engine is not told. False if it was not running. */
export async function reloadExtension(person: Person) {
  const worker = await workerOf(person);
  if (worker) await person.evaluate(worker, 'void setTimeout(() => chrome.runtime.reload())');
  return !!worker;
}

/** Asks the browser what only an extension can see, such as its tab groups. */
export async function askChrome(person: Person, expression: string) {
  return person.evaluate((await workerOf(person))!, expression);
}
