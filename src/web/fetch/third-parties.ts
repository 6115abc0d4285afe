import { failureOf, SurfError } from '../../base/errors.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import { resolveChecked } from '../http/guard.ts';
import { request } from '../http/request.ts';
import { requestOptionsOf, type FetchOptions } from './options.ts';
import { readMarkdown, readReply } from './read-reply.ts';
import type { Reading } from './reading.ts';

const READER = 'https://r.jina.ai/';
const ARCHIVE = 'https://web.archive.org';
/** Names that only a private network has, whether or not they resolve just now. */
const PRIVATE_NAME = /^[^.]*\.?$|\.(local|localdomain|internal|intranet|lan|corp|home|home\.arpa|onion|test)\.?$/i;

/** The address as a third party may be told it. One that is private, or seems to hold a secret, is refused. */
async function shareable(url: URL, { lookup, allow_private }: FetchOptions): Promise<string> {
  const [address = ''] = url.href.split('#');
  if (redactUrl(address) !== address)
    throw new SurfError('sensitive_query', 'The address seems to hold a secret, so no third party is given it.');
  const isPublic = await resolveChecked(url.hostname, { allowPrivate: false, lookup }).then(
    () => true,
    // A site that has gone is what the archive is for.
    (error: unknown) => failureOf(error).code === 'host_not_found' && !allow_private,
  );
  if (isPublic && !PRIVATE_NAME.test(url.hostname)) return address;
  throw new SurfError('private_network', 'The address is private, so no third party is given it.');
}

export async function readThroughReader(url: URL, options: FetchOptions): Promise<Reading> {
  const reply = await request(READER + (await shareable(url, options)), requestOptionsOf(options));
  if (reply.status !== 200) return readReply('third_party_reader', url, reply, options);
  // The reader answers 200 whatever the site said, and notes that in the lines before the content.
  const [, notes = '', markdown] = /^(Title:.*?)\nMarkdown Content:\n(.*)$/s.exec(reply.body.toString()) ?? [];
  const [, warning] = /^Warning: (.*(?:returned error|CAPTCHA).*)$/im.exec(notes) ?? [];
  if (warning) throw new SurfError('page_error', `The reader could not read it: ${warning}`);
  const reading = await readMarkdown('third_party_reader', url, markdown ?? reply.body.toString(), options);
  if (reading.content) reading.content.title = /^Title: (.*)/.exec(notes)?.[1] ?? reading.content.title;
  return reading;
}

/** The archive's latest good copy of the page. */
export async function readFromArchive(url: URL, options: FetchOptions): Promise<Reading> {
  const address = await shareable(url, options);
  const limits = requestOptionsOf(options);
  const query = new URLSearchParams({ url: address, output: 'json', filter: 'statuscode:200', limit: '-1' });
  const index = await request(`${ARCHIVE}/cdx/search/cdx?${query.toString()}`, limits);
  const time =
    index.status === 200
      ? index.body
          .toString()
          .match(/(?<=")\d{14}(?=")/g)
          ?.at(-1)
      : undefined;
  if (!time) throw new SurfError('page_not_found', `The archive gave no copy of it (status ${index.status}).`);
  // `id_` asks for the page as it was, without the archive's own banner and links.
  const copy = await request(`${ARCHIVE}/web/${time}id_/${address}`, limits);
  const reading = await readReply('archive', url, { ...copy, url: address }, options);
  reading.content?.warnings.push(`This is the archive's copy of ${time.replace(/(....)(..)(..).*/, '$1-$2-$3')}.`);
  return { ...reading, url: `${ARCHIVE}/web/${time}/${address}` };
}
