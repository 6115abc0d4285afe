import { blocks, day, facts, fromHtml, plain, title, type Json, type Writer } from './markdown.ts';

/* Writers for packages, papers and other single documents. */

const githubRepo: Writer = ([repo, readme]) =>
  blocks(
    title(repo.full_name),
    plain(repo.description),
    facts({
      Homepage: repo.homepage,
      Language: repo.language,
      Licence: repo.license?.name,
      Stars: repo.stargazers_count,
      'Last push': day(repo.pushed_at),
      Archived: repo.archived && 'yes',
    }),
    readme && Buffer.from(readme.content, 'base64').toString(),
  );

const npm: Writer = ([version, all]) =>
  blocks(
    `${title(version.name)} ${version.version}`,
    plain(version.description),
    facts({
      Deprecated: version.deprecated,
      Licence: version.license?.type ?? version.license,
      Homepage: version.homepage,
      Repository: version.repository?.url ?? version.repository,
      Dependencies: Object.keys(version.dependencies ?? {}).join(', '),
    }),
    version.readme || (all?.readme && blocks('## README of the latest version', all.readme)),
  );

const pypi: Writer = ([{ info }]) =>
  blocks(
    `${title(info.name)} ${info.version}`,
    plain(info.summary),
    facts({
      Licence: info.license_expression ?? info.license?.split('\n')[0],
      Python: info.requires_python,
      Requires: info.requires_dist?.join(', '),
      ...info.project_urls,
    }),
    info.description,
  );

const devTo: Writer = ([article], url) =>
  blocks(
    title(article.title),
    facts({ Author: article.user?.name, Date: day(article.published_at) }),
    fromHtml(article.body_html.trim(), url),
  );

async function arxiv([atom]: Json[]): Promise<string> {
  const paper: Json = (await import('feedsmith')).parseAtomFeed(atom).entries![0];
  // The API reports a bad id as an entry too.
  if (!paper.id.includes('/abs/')) throw new Error('It has no such paper.');
  return blocks(
    title(paper.title.value),
    facts({
      Authors: paper.authors?.map(({ name }: Json) => name).join(', '),
      Published: day(paper.published),
      Subjects: paper.categories?.map(({ term }: Json) => term).join(', '),
      PDF: paper.links?.find(({ type }: Json) => type === 'application/pdf')?.href,
    }),
    paper.summary.value.replaceAll(/\s+/g, ' ').trim(),
  );
}

const crossref: Writer = ([{ message: work }], url) =>
  blocks(
    fromHtml(`<h1>${work.title[0].trim()}</h1>`, url),
    facts({
      Authors: work.author?.map(({ given, family, name }: Json) => name ?? [given, family].join(' ').trim()).join(', '),
      In: work['container-title']?.[0],
      Published: work.issued?.['date-parts']?.[0]?.join('-'),
      DOI: work.DOI,
    }),
    fromHtml(work.abstract?.replaceAll('jats:title', 'h2').replaceAll('jats:', ''), url),
  );

const wikipedia: Writer = ([page]) => blocks(title(page.title), plain(page.extract.trim()));

const openLibrary: Writer = ([book]) =>
  blocks(
    title(book.title),
    facts({
      Published: book.first_publish_date ?? book.publish_date,
      Publishers: book.publishers?.join(', '),
      Subjects: book.subjects?.join(', '),
    }),
    book.description?.value ?? book.description,
  );

const oEmbed: Writer = ([embed], url) =>
  blocks(
    title(embed.title ?? `Post by ${embed.author_name.trim()}`),
    facts({ Author: embed.author_name, Channel: embed.author_url }),
    embed.type === 'rich' && fromHtml(embed.html, url),
  );

function snapshots([[, ...rows]]: Json[]): string {
  const links = rows.map(
    ([, time, address]: string[]) => `- ${time}: <https://web.archive.org/web/${time}/${address}>`,
  );
  return blocks(title(`Latest copies of ${rows[0][2]}`), links.toReversed().join('\n'));
}

export const documentWriters = {
  githubRepo,
  npm,
  pypi,
  devTo,
  arxiv,
  crossref,
  wikipedia,
  openLibrary,
  oEmbed,
  snapshots,
};
