import { blocks, comment, day, facts, fromHtml, plain, section, title, type Json, type Writer } from './markdown.ts';

/* Writers for forums and social sites. */

const leftOut = (count: number): string[] => (count > 0 ? [`(${count} more on the page.)`] : []);

function redditComment({ kind, data }: Json): string {
  if (kind === 'more') return leftOut(data.count).join('');
  return comment(data.author, data.created_utc, data.body, data.replies?.data?.children.map(redditComment));
}

function reddit([answer]: Json[], url: string): string {
  if (!Array.isArray(answer)) {
    const posts = answer.data.children.map(
      ({ data }: Json) =>
        `- [${plain(data.title)}](https://www.reddit.com${data.permalink}): ${data.score} points, ${data.num_comments} comments`,
    );
    return blocks(title(new URL(url).pathname.slice(1)), posts.join('\n'));
  }
  const post = answer[0].data.children[0].data;
  return blocks(
    title(post.title),
    facts({ Author: post.author, Date: day(post.created_utc), Points: post.score, Link: !post.is_self && post.url }),
    post.selftext,
    section('Comments', answer[1].data.children.map(redditComment)),
  );
}

function hackerNews([item]: Json[], url: string): string {
  const thread = (one: Json): string =>
    comment(one.author, one.created_at, fromHtml(one.text, url), one.children.map(thread));
  return blocks(
    title(item.title ?? `Comment by ${item.author}`),
    facts({ Author: item.author, Date: day(item.created_at), Points: item.points, Link: item.url }),
    fromHtml(item.text, url),
    section('Comments', item.children.map(thread)),
  );
}

function lobsters([story]: Json[], url: string): string {
  const thread = (parent: string | null): string[] =>
    story.comments
      .filter((one: Json) => (one.parent_comment ?? null) === parent)
      .map((one: Json) =>
        comment(one.commenting_user, one.created_at, fromHtml(one.comment, url), thread(one.short_id)),
      );
  return blocks(
    title(story.title),
    facts({ Author: story.submitter_user, Date: day(story.created_at), Points: story.score, Link: story.url }),
    fromHtml(story.description, url),
    section('Comments', thread(null)),
  );
}

function stackExchange([{ items }, answers]: Json[], url: string): string {
  const [question] = items;
  const about = ({ owner, creation_date }: Json): string =>
    `By ${fromHtml(owner?.display_name ?? 'a former user', url)}, ${day(creation_date)}`;
  return blocks(
    fromHtml(`<h1>${question.title.trim()}</h1>`, url),
    about(question),
    facts({ Score: question.score, Tags: question.tags?.join(', ') }),
    fromHtml(question.body, url),
    ...(answers?.items ?? []).map((one: Json) =>
      section(`${one.is_accepted ? 'Accepted answer' : 'Answer'} (score ${one.score})`, [
        about(one),
        fromHtml(one.body, url),
      ]),
    ),
  );
}

function githubIssue([issue, comments = [], reviews = []]: Json[]): string {
  const written = (one: Json): string =>
    comment(one.user?.login, one.created_at, blocks(one.path && `On ${plain(one.path)}:`, one.body));
  const labels = issue.labels?.map(({ name }: Json) => name).join(', ');
  return blocks(
    title(issue.title),
    facts({ State: issue.state, Author: issue.user?.login, Date: day(issue.created_at), Labels: labels }),
    issue.body,
    section('Comments', [...comments.map(written), ...leftOut(issue.comments - comments.length)]),
    section('Review comments', reviews.map(written)),
  );
}

const v2ex: Writer = ([[topic], replies = []], url) =>
  blocks(
    title(topic.title),
    facts({ Author: topic.member?.username, Date: day(topic.created) }),
    fromHtml(topic.content_rendered, url),
    section(
      'Replies',
      replies.map((one: Json) => comment(one.member?.username, one.created, fromHtml(one.content_rendered, url))),
    ),
  );

const blueskyPost = ({ post, replies = [] }: Json): string =>
  comment(
    post.author.handle,
    post.record.createdAt,
    blocks(plain(post.record.text), post.embed?.external?.uri),
    replies.filter((reply: Json) => reply.post).map(blueskyPost),
  );

const blueskyThread: Writer = ([{ thread }]) =>
  blocks(
    title(`Post by ${thread.post.author.handle}`),
    blueskyPost(thread),
    section('In reply to', thread.parent?.post ? [blueskyPost(thread.parent)] : []),
  );

const blueskyProfile: Writer = ([profile, posts]) =>
  blocks(
    title(profile.displayName || profile.handle),
    facts({ Handle: profile.handle, Followers: profile.followersCount, Posts: profile.postsCount }),
    plain(profile.description),
    section('Posts', posts?.feed.map(blueskyPost) ?? []),
  );

function toots(statuses: Json[] | undefined, url: string): string[] {
  return (statuses ?? [])
    .map((status) => status.reblog ?? status)
    .map(({ account, created_at, spoiler_text, content }) =>
      comment(account.acct, created_at, blocks(plain(spoiler_text), fromHtml(content, url))),
    );
}

const mastodonPost: Writer = ([status, context], url) =>
  blocks(
    title(`Post by ${status.account.acct}`),
    ...toots([status], url),
    section('In reply to', toots(context?.ancestors, url)),
    section('Replies', toots(context?.descendants, url)),
  );

const mastodonProfile: Writer = ([account, statuses], url) =>
  blocks(
    title(account.display_name || account.acct),
    facts({ Account: account.acct, Followers: account.followers_count, Posts: account.statuses_count }),
    fromHtml(account.note, url),
    section('Posts', toots(statuses, url)),
  );

export const discussionWriters = {
  reddit,
  hackerNews,
  lobsters,
  stackExchange,
  githubIssue,
  v2ex,
  blueskyThread,
  blueskyProfile,
  mastodonPost,
  mastodonProfile,
};
