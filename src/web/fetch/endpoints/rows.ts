import type { Json } from './markdown.ts';
import { npmRegistry } from './npm-registry.ts';
import type { WriterName } from './writers.ts';

/** A kind of page that its site also serves as data. */
export interface Endpoint {
  site: string;
  /** Matches the page's host, without `www.`, and path, without a last `/`. */
  page: RegExp;
  /** The data's address, in which `$1` is the first group of `page`. Undefined if this page has none. */
  url: string | ((groups: string[], page: URL) => string | undefined);
  /** Further addresses, relative to the first, for the rest of what the page shows. One that answers 404 has nothing to add. */
  more?: (first: Json, groups: string[]) => string[];
  /** Without one, the answer is the content as it is. */
  writer?: WriterName;
  /** It has less than the page, so it is used only if the page cannot be read. */
  isSummary?: boolean;
  /** For a row that matches any host: what the page's markup must hold before the endpoint is asked. */
  mark?: RegExp;
  /** yt-dlp is tried first. */
  isVideo?: boolean;
  warning?: string;
}

const GITHUB = 'https://api.github.com/repos';
const BLUESKY = 'https://public.api.bsky.app/xrpc/app.bsky.';
const MASTODON = /<div\b[^<>]*\bid=["']mastodon["']/;
const stackExchange = (path: string, site?: string): string =>
  `https://api.stackexchange.com/2.3/questions/${path}?site=${site}&filter=withbody`;

export const endpoints: Endpoint[] = [
  {
    site: 'GitHub',
    page: /^github\.com\/([\w-]+\/[\w.-]+)\/blob\/(.+)$/,
    url: 'https://raw.githubusercontent.com/$1/$2',
  },
  {
    site: 'GitHub',
    page: /^github\.com\/([\w-]+\/[\w.-]+)\/(issues|pull)\/(\d+)$/,
    url: `${GITHUB}/$1/issues/$3`,
    more: (_, [repo, kind, id]) =>
      (kind === 'pull' ? ['issues', 'pulls'] : ['issues']).map(
        (of) => `${GITHUB}/${repo}/${of}/${id}/comments?per_page=100`,
      ),
    writer: 'githubIssue',
  },
  {
    site: 'GitHub',
    page: /^github\.com\/(?!(?:about|apps|collections|enterprise|features|marketplace|orgs|resources|settings|solutions|sponsors|topics|trending|users)\/)([\w-]+\/[\w.-]+?)(?:\.git)?$/,
    url: `${GITHUB}/$1`,
    more: (_, [repo]) => [`${GITHUB}/${repo}/readme`],
    writer: 'githubRepo',
  },
  {
    site: 'Reddit',
    page: /^(?:old\.|new\.)?reddit\.com(\/r\/\w+(?:\/comments\/[\w/%-]+|\/(?:hot|new|top|rising))?)$/,
    url: ([path], { search }) => `https://www.reddit.com${path}.json${search ? `${search}&` : '?'}raw_json=1`,
    writer: 'reddit',
  },
  {
    site: 'Lobsters',
    page: /^lobste\.rs\/s\/(\w+)(?:\/[^/.]*)?$/,
    url: 'https://lobste.rs/s/$1.json',
    writer: 'lobsters',
  },
  {
    site: 'Hacker News',
    page: /^news\.ycombinator\.com\/item$/,
    url: (_, { search }) => /[?&]id=(\d+)/.exec(search)?.[1]?.replace(/^/, 'https://hn.algolia.com/api/v1/items/'),
    writer: 'hackerNews',
  },
  {
    site: 'Stack Exchange',
    page: /^((?:\w+\.)*(?:(?:stackoverflow|superuser|serverfault|askubuntu|\w+\.stackexchange)\.com|mathoverflow\.net))\/q(?:uestions)?\/(\d+)(?:\/.*)?$/,
    url: ([site, id]) => stackExchange(id!, site),
    more: (_, [site, id]) => [`${stackExchange(`${id}/answers`, site)}&sort=votes&pagesize=100`],
    writer: 'stackExchange',
  },
  {
    site: 'V2EX',
    page: /^v2ex\.com\/t\/(\d+)$/,
    url: 'https://www.v2ex.com/api/topics/show.json?id=$1',
    more: (_, [id]) => [`https://www.v2ex.com/api/replies/show.json?topic_id=${id}`],
    writer: 'v2ex',
  },
  {
    site: 'DEV',
    page: /^dev\.to\/(?!(?:t|api|feed|top|settings)\/)([\w-]+\/[\w-]+)$/,
    url: 'https://dev.to/api/articles/$1',
    writer: 'devTo',
  },
  {
    site: 'Bluesky',
    page: /^bsky\.app\/profile\/([\w.:-]+)\/post\/(\w+)$/,
    url: `${BLUESKY}feed.getPostThread?uri=at://$1/app.bsky.feed.post/$2`,
    writer: 'blueskyThread',
  },
  {
    site: 'Bluesky',
    page: /^bsky\.app\/profile\/([\w.:-]+)$/,
    url: `${BLUESKY}actor.getProfile?actor=$1`,
    more: (_, [actor]) => [`${BLUESKY}feed.getAuthorFeed?actor=${actor}`],
    writer: 'blueskyProfile',
  },
  {
    site: 'X',
    page: /^(?:mobile\.)?(?:x|twitter)\.com\/(\w+\/status\/\d+)$/,
    url: 'https://publish.twitter.com/oembed?url=https://twitter.com/$1',
    writer: 'oEmbed',
    warning:
      'This is the post without its replies, and X cuts a long one. For all: --browser required --browser-session user',
  },
  {
    site: 'YouTube',
    page: /^(?:(?:m\.)?youtube\.com\/(?:watch|(?:shorts|live)\/[\w-]+)|youtu\.be\/[\w-]+)$/,
    url: (_, { href }) => `https://www.youtube.com/oembed?url=${encodeURIComponent(href)}&format=json`,
    writer: 'oEmbed',
    isVideo: true,
    warning: "This is only the video's title and author. Its description and transcript need yt-dlp.",
  },
  {
    site: 'npm',
    page: /^npmjs\.com\/package\/((?:@[\w.-]+\/)?[\w.-]+)(?:\/v\/([\w.+-]+))?$/,
    url: ([name, version = 'latest']) => npmRegistry()?.concat(`/${name}/${version}`),
    more: (_, [name]) => [`${npmRegistry()}/${name}`],
    writer: 'npm',
  },
  {
    site: 'PyPI',
    page: /^((?:test\.)?pypi\.[\w.-]+)\/project\/([\w.-]+(?:\/[\w.!+-]+)?)$/,
    url: 'https://$1/pypi/$2/json',
    writer: 'pypi',
  },
  {
    site: 'arXiv',
    page: /^arxiv\.org\/abs\/([\w./-]+)$/,
    url: 'https://export.arxiv.org/api/query?id_list=$1',
    writer: 'arxiv',
  },
  {
    site: 'Internet Archive',
    page: /^web\.archive\.org\/web\/\d*\*\/(.+)$/,
    url: ([address], { search }) =>
      `https://web.archive.org/cdx/search/cdx?url=${encodeURIComponent(address + search)}&output=json&filter=statuscode:200&limit=-20`,
    writer: 'snapshots',
  },
  {
    site: 'Mastodon',
    page: /^([^/]+)\/@[\w.@-]+\/(\d+)$/,
    mark: MASTODON,
    url: ([, id], { origin }) => `${origin}/api/v1/statuses/${id}`,
    more: (_, [, id]) => [`/api/v1/statuses/${id}/context`],
    writer: 'mastodonPost',
  },
  {
    site: 'Mastodon',
    page: /^([^/]+)\/@([\w.@-]+)$/,
    mark: MASTODON,
    url: ([, name], { origin }) => `${origin}/api/v1/accounts/lookup?acct=${name}`,
    more: ({ id }) => [`/api/v1/accounts/${encodeURIComponent(id)}/statuses`],
    writer: 'mastodonProfile',
  },
  {
    site: 'Wikipedia',
    page: /^([a-z-]+)\.(?:m\.)?wikipedia\.org\/wiki\/(.+)$/,
    url: ([language, title]) =>
      `https://${language}.wikipedia.org/api/rest_v1/page/summary/${title!.replaceAll('/', '%2F')}`,
    writer: 'wikipedia',
    isSummary: true,
  },
  {
    site: 'Crossref',
    page: /^(?:dx\.)?doi\.org\/(10\..+)$/,
    url: 'https://api.crossref.org/works/$1',
    writer: 'crossref',
    isSummary: true,
  },
  {
    site: 'Open Library',
    page: /^openlibrary\.org\/((?:works|books)\/OL\w+)(?:\/[^/.]*)?$/,
    url: 'https://openlibrary.org/$1.json',
    writer: 'openLibrary',
    isSummary: true,
  },
];

export interface Match {
  endpoint: Endpoint;
  groups: string[];
  url: string;
}

/** The row for a page, if there is one. */
export function endpointFor(page: URL): Match | undefined {
  const place = page.host.replace(/^www\./, '') + page.pathname.replace(/\/$/, '');
  const endpoint = endpoints.find((row) => row.page.test(place));
  if (!endpoint) return undefined;
  const groups = endpoint.page.exec(place)!.slice(1);
  const url =
    typeof endpoint.url === 'string' ? place.replace(endpoint.page, endpoint.url) : endpoint.url(groups, page);
  return url ? { endpoint, groups, url } : undefined;
}
