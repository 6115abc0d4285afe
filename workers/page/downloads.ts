import { existsSync, statSync } from 'node:fs';
import { copyFile, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { causeOf, SurfError } from '../../src/base/errors.ts';
import { moveFile, moveIntoFolder } from '../../src/base/move-file.ts';
import { poll } from '../../src/base/poll.ts';
import { shownUrl, type ActivityTracker } from '../../src/browser/sessions/activity-tracker.ts';
import { downloadsOf, type Download } from '../../src/browser/sessions/downloads.ts';
import { visibleUnder } from '../../src/browser/sessions/provenance.ts';
import { assertWritable } from '../../src/client/paths.ts';
import { failedRequestText } from '../../src/contract/page/action.ts';
import { downloadText, type DownloadInput, type DownloadView } from '../../src/contract/page/downloads.ts';
import { askWindows, isWsl } from '../../src/home/wsl.ts';
import { failedRequestsOf } from './failed-requests.ts';
import type { PageCall } from './page-call.ts';

const POLL_MS = 20;
const WINDOWS_PATH = /^[a-z]:\\/i;

/** Where a download is to go: to this very file, or into a folder under its own name. */
export type Destination = { file: string } | { folder: string };

/** The destination that the flags name. One that cannot be written is refused before anything is done. */
export function destinationOf({ output, output_dir }: DownloadInput): Destination | undefined {
  if (output && output_dir) throw new SurfError('bad_usage', 'Give --output or --output-dir, not both.');
  const path = output ?? output_dir;
  if (!path) return undefined;
  const isFolder = !!output_dir || path.endsWith('/') || (existsSync(path) && statSync(path).isDirectory());
  assertWritable(path, isFolder ? 'folder' : 'file');
  return isFolder ? { folder: path } : { file: path };
}

/** The tab's downloads, less those from a page or an address that the caller's policies refuse. */
function visibleDownloads({ tab, task }: PageCall): { all: Download[]; latest: Download[]; action: number } {
  const [{ all, latest, action }, isVisible] = [downloadsOf(tab), visibleUnder(task.policies)];
  return { all: all.filter(isVisible), latest: latest.filter(isVisible), action };
}

function viewOf(download: Download): DownloadView {
  if (download.path && WINDOWS_PATH.test(download.path) && isWsl())
    download.path = askWindows('wslpath', ['-u', download.path]).trimEnd();
  const { name, url, state, path, error } = download;
  return { name, url: url.startsWith('data:') ? url.split(',')[0]! : shownUrl(url), state, path, error };
}

/** Waits until the latest action's downloads have ended, or until `time`. With `isExpected`, there must be one. */
export async function downloadsEnded(call: PageCall, time: number, isExpected: boolean): Promise<void> {
  const haveEnded = (): boolean => {
    const { latest } = visibleDownloads(call);
    return latest.length === 0 ? !isExpected : latest.every(({ state }) => state !== 'in_progress');
  };
  await poll(haveEnded, { timeoutMs: time - Date.now(), intervalMs: POLL_MS, signal: call.signal });
}

/** What an action's report says: its own downloads, and earlier ones whose end has not been reported. */
export function downloadsToReport(call: PageCall): { own: DownloadView[]; earlier: DownloadView[] } {
  const { all, latest, action } = visibleDownloads(call);
  const ended = all.filter(({ state, reportedAt }) => state !== 'in_progress' && reportedAt === undefined);
  for (const download of ended) download.reportedAt = action;
  return { own: latest.map(viewOf), earlier: ended.filter((one) => !latest.includes(one)).map(viewOf) };
}

async function moveTo(destination: Destination, path: string, name: string): Promise<string> {
  if ('folder' in destination) return moveIntoFolder(path, destination.folder, name);
  await moveFile(path, destination.file);
  return destination.file;
}

async function copyTo(destination: Destination, path: string, name: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'surf-download-'));
  try {
    await copyFile(path, join(folder, 'copy'));
    return await moveTo(destination, join(folder, 'copy'), name);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Puts a download at its destination. One that the user may have started also stays where it is. */
async function deliver(download: Download, destination: Destination): Promise<string> {
  const { name, path } = viewOf(download);
  if (!path || !existsSync(path)) {
    const where = path ? `as ${path}, which is not on the engine's machine` : 'but does not say where';
    throw new SurfError('download_failed', `The browser has saved ${JSON.stringify(name)} ${where}.`, {
      hint: 'Take it from there, or fetch it through the page: surf page.fetch URL --out FILE',
    });
  }
  try {
    return await (download.claim === 'sure' ? moveTo : copyTo)(destination, path, name || basename(path));
  } catch (error) {
    throw new SurfError('output_unwritable', `The download cannot be moved: ${causeOf(error)}.`, {
      cause: error,
      hint: `It is still at ${path}`,
    });
  }
}

interface Wanted {
  destination: Destination | undefined;
  /** The time at which to give up. */
  until: number;
  /** For an action: what it did. Only its own downloads then count. */
  after?: string;
}

/** Waits for a download that no caller has had yet, and moves it to its destination. */
export async function takeDownload(call: PageCall, { destination, until, after }: Wanted): Promise<DownloadView> {
  const downloads = downloadsOf(call.tab);
  const isNews = ({ reportedAt = downloads.action }: Download): boolean => reportedAt === downloads.action;
  const next = (): Download | undefined => {
    const { latest, all } = visibleDownloads(call);
    return [...latest, ...(after === undefined ? all : [])].find((one) => !one.isTaken && isNews(one));
  };
  const hasEnded = (): boolean => (next()?.state ?? 'in_progress') !== 'in_progress';
  await poll(hasEnded, { timeoutMs: until - Date.now(), intervalMs: POLL_MS, signal: call.signal });

  const download = next();
  const [did, details] = after === undefined ? ['', {}] : [`${after} `, { may_have_acted: true }];
  if (!download && downloads.hasDoubtful)
    throw new SurfError('download_failed', `${did}A download began, but it may be yours and not this tab's.`, {
      hint: "It is among the browser's downloads. To have surf take the next one, close your own tabs of that site.",
      details,
    });
  if (!download || download.state === 'in_progress') {
    const last = !download && visibleDownloads(call).all.at(-1);
    const what = download ? `The download of ${viewOf(download).url} did not end` : 'No download began';
    const before = last ? ` Before that, ${downloadText(viewOf(last))}` : '';
    throw new SurfError('page_timeout', `${did}${what} within ${call.timeoutMs / 1000} s.${before}`, {
      hint: 'The browser may be asking whether or where to save it. To wait longer: surf wait.download --timeout MS',
      details,
    });
  }
  download.isTaken = true;
  if (download.state === 'failed') {
    download.reportedAt = downloads.action;
    const { name, url, error } = viewOf(download);
    throw new SurfError('download_failed', `${did}The download of ${JSON.stringify(name || url)} failed (${error}).`, {
      hint: 'No file was kept. Start it again.',
      details,
    });
  }
  if (destination) download.path = await deliver(download, destination);
  if (after === undefined) download.reportedAt = downloads.action;
  return viewOf(download);
}

/** Takes the download of an action that has been done. It does not wait for one if the request for it has failed. */
export async function takeActionsDownload(
  call: PageCall,
  activity: ActivityTracker,
  wanted: Required<Wanted>,
): Promise<void> {
  const { failures, isDecisive } = failedRequestsOf(call.tab, activity);
  const after = [wanted.after, ...failures.map((failure) => `${failedRequestText(failure)}.`)].join(' ');
  if (isDecisive && downloadsOf(call.tab).latest.length === 0)
    throw new SurfError('download_failed', `${after} No download began.`, {
      hint: 'See what the page says: surf read',
      details: { may_have_acted: true },
    });
  await takeDownload(call, { ...wanted, after });
}
