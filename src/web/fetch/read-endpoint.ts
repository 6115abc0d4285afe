import { failureOf, SurfError } from '../../base/errors.ts';
import { request, type Reply } from '../http/request.ts';
import type { Match } from './endpoints/rows.ts';
import { writers } from './endpoints/writers.ts';
import { requestOptionsOf, type FetchOptions } from './options.ts';
import { readMarkdown, readReply } from './read-reply.ts';
import type { Reading } from './reading.ts';

function dataOf({ url, status, headers, body }: Reply): unknown {
  if (status !== 200)
    throw new SurfError('page_error', `${new URL(url).host} answered ${status}.`, { details: { status } });
  return headers['content-type']?.includes('xml') ? body.toString() : JSON.parse(body.toString());
}

/** A page as its site's public endpoint gives it. If only some of its parts could be had, the reading says so. */
export async function readEndpoint(
  page: URL,
  { endpoint, groups, url }: Match,
  options: FetchOptions,
): Promise<Reading> {
  const { site, writer, more, warning } = endpoint;
  const limits = { ...requestOptionsOf(options), accept: writer && 'application/json,*/*;q=0.1' };
  const first = await request(url, limits);
  if (!writer) return readReply('public_endpoint', page, first, options);
  let isPartial = false;
  let markdown: string;
  try {
    const answers = [dataOf(first)];
    for (const address of more?.(answers[0], groups) ?? []) {
      const answer = await request(new URL(address, url).href, limits)
        .then(dataOf)
        .catch((error: unknown) => void (isPartial ||= failureOf(error).details.status !== 404));
      answers.push(answer);
    }
    options.signal?.throwIfAborted();
    markdown = await writers[writer](answers, page.href);
  } catch (cause) {
    if (cause instanceof SurfError) throw cause;
    throw new SurfError('page_error', `The answer of ${site}'s endpoint is not of the kind that surf knows.`, {
      cause,
    });
  }
  const reading = await readMarkdown('public_endpoint', page, markdown, options);
  if (warning) reading.content?.warnings.push(warning);
  if (!isPartial) return { ...reading, url, reason: `It is from ${site}'s endpoint.` };
  return { ...reading, url, verdict: 'weak_ok', obstacle: 'outage', reason: `${site}'s endpoint gave only a part.` };
}
