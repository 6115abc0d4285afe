import { execFile } from 'node:child_process';
import { tmpdir } from 'node:os';
import { promisify } from 'node:util';
import { WebVTTParser } from 'webvtt-parser';
import { errnoOf, messageOf, SurfError } from '../../base/errors.ts';
import type { Content } from '../extract/content.ts';
import { resolveChecked } from '../http/guard.ts';
import { rateLimited } from '../http/pacing.ts';
import { startGuardProxy } from '../http/proxy.ts';
import { request, USER_AGENT } from '../http/request.ts';
import { blocks, facts, fromHtml, plain, section, title } from './endpoints/markdown.ts';
import { maxBytesOf, requestOptionsOf, suppliedBy, timeoutOf, type FetchOptions } from './options.ts';
import { readMarkdown } from './read-reply.ts';
import type { Reading } from './reading.ts';

/** Nothing of the user's is read or written: no configuration, plugins, cookies or cache. No media is downloaded. */
const FLAGS = `--ignore-config --no-cache-dir --no-playlist --playlist-items 1 --no-warnings --ignore-no-formats-error
  --dump-json --no-download --no-geo-bypass`.split(/\s+/);
const PARAGRAPH_SECONDS = 30;

type Tracks = Record<string, { ext?: string; url?: string }[]>;

interface Video {
  title: string;
  uploader?: string;
  duration_string?: string;
  view_count?: number;
  upload_date?: string;
  description?: string;
  language?: string;
  subtitles?: Tracks;
  automatic_captions?: Tracks;
}

/** Runs yt-dlp through the guard's proxy, so that the requests that it makes by itself are checked too. */
async function describeVideo(url: URL, options: FetchOptions): Promise<Video> {
  const guard = requestOptionsOf(options);
  if (!guard.allowPrivate) await resolveChecked(url.hostname, guard);
  const proxy = await startGuardProxy(guard);
  // The proxy's password goes in the environment, which other users cannot list.
  const address = proxy.url.replace('//', `//${proxy.username}:${proxy.password}@`);
  const inherited = Object.entries(process.env).filter(([name]) => !/_proxy$/i.test(name));
  const proxies = { http_proxy: address, https_proxy: address, all_proxy: address };
  try {
    const { stdout } = await promisify(execFile)(
      'yt-dlp',
      [...FLAGS, '--add-headers', `User-Agent:${USER_AGENT}`, '--', url.href],
      {
        env: { ...Object.fromEntries(inherited), ...proxies, YTDLP_NO_PLUGINS: '1' },
        cwd: tmpdir(),
        timeout: timeoutOf(options),
        killSignal: 'SIGKILL',
        maxBuffer: maxBytesOf(options, 'application/json'),
        signal: options.signal,
      },
    );
    return JSON.parse(stdout) as Video;
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') throw new SurfError('no_content', 'yt-dlp is not installed.');
    const { stderr = '', killed } = error as { stderr?: string; killed?: boolean };
    const why = killed ? 'it took too long.' : (/^ERROR: (.{0,300})/m.exec(stderr)?.[1] ?? messageOf(error));
    if (/HTTP Error 429/.test(why)) throw rateLimited(url.host, undefined);
    throw new SurfError('no_content', `yt-dlp failed: ${why}`);
  } finally {
    proxy.close();
  }
}

/** The best captions: written before automatic, and in the video's own language before English before any. */
function captionsOf({ subtitles = {}, automatic_captions = {}, language }: Video): string | undefined {
  const tracks = [subtitles, automatic_captions]
    .flatMap((byLanguage) => Object.entries(byLanguage))
    .flatMap(([code, formats]) => formats.filter(({ ext }) => ext === 'vtt').map(({ url }) => ({ code, url })));
  const inLanguage = (wanted?: string) => tracks.find(({ code }) => code.split('-')[0] === wanted?.split('-')[0]);
  return (inLanguage(language) ?? inLanguage('en') ?? tracks[0])?.url;
}

/** Captions as paragraphs under their times. Automatic ones repeat each line as it scrolls, which is left out. */
function transcriptOf(vtt: string, url: string): string {
  const paragraphs: { start: number; lines: string[] }[] = [];
  let last = '';
  for (const { startTime, text } of new WebVTTParser().parse(vtt, 'metadata').cues) {
    for (const line of text.split('\n').map((one) => one.replaceAll(/<[^<>]*>/g, '').trim())) {
      if (!line || line === last) continue;
      if (startTime >= (paragraphs.at(-1)?.start ?? -Infinity) + PARAGRAPH_SECONDS)
        paragraphs.push({ start: startTime, lines: [] });
      paragraphs.at(-1)!.lines.push((last = line));
    }
  }
  const clock = (seconds: number): string => new Date(seconds * 1000).toISOString().slice(11, 19).replace(/^00:/, '');
  return fromHtml(paragraphs.map(({ start, lines }) => `<p>(${clock(start)}) ${lines.join(' ')}</p>`).join(''), url);
}

async function readCaptions(page: URL, address: string | undefined, options: FetchOptions): Promise<string> {
  if (!address) throw new Error('The video has no captions.');
  const { status, body } = await request(address, suppliedBy(page.href, address, requestOptionsOf(options)));
  if (status !== 200) throw new Error(`Its captions answered ${status}.`);
  return transcriptOf(body.toString(), page.href);
}

/** A video's details and transcript. For a video in a `page`, that page's text is kept, and a transcript is required. */
export async function readVideo(url: URL, options: FetchOptions, page?: Content): Promise<Reading> {
  const video = await describeVideo(url, options);
  let lack = 'Its captions are empty.';
  const transcript = await readCaptions(url, captionsOf(video), options).catch((error: unknown) => {
    options.signal?.throwIfAborted();
    lack = messageOf(error);
    return '';
  });
  if (page && !transcript) throw new SurfError('no_content', lack);
  const description = video.description ?? '';
  const markdown = blocks(
    title(page?.title || video.title),
    facts({
      Author: video.uploader,
      Date: video.upload_date?.replace(/(....)(..)(..)/, '$1-$2-$3'),
      Duration: video.duration_string,
      Views: video.view_count,
    }),
    plain(page && page.text.length > description.length ? page.text : description),
    section('Transcript', transcript ? [transcript] : []),
  );
  const reading = await readMarkdown('public_endpoint', url, markdown, options);
  if (!transcript) reading.content?.warnings.push(`There is no transcript: ${lack}`);
  return { ...reading, evidence: [...reading.evidence, 'yt-dlp'], reason: 'It is what yt-dlp gave.' };
}
