import type { ReactNode } from 'react';
import type { Filter } from '../../contract/rounds/fields.ts';
import type { ListedThread } from '../../contract/threads/views.ts';
import { commandLine } from '../actions/command-line.ts';
import { useQuery } from '../engine/use-query.ts';
import { count } from '../format.ts';
import { Filters } from '../rounds/filters.tsx';
import { links } from '../route.ts';
import { StateBadge } from '../ui/badge.tsx';
import { LabelTag, Pager } from '../ui/listing.tsx';
import { Passage } from '../ui/passage.tsx';
import { Empty, Queried } from '../ui/placeholders.tsx';
import { SiteTitles } from '../ui/site-titles.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { Ago } from '../ui/time.tsx';

const PAGE = 30;

const titleAndMatch = ({ id, title, match }: ListedThread): ReactNode => (
  <>
    <a className="round-link clipped medium" href={links.thread(id, match?.round_id)} title={title}>
      {title || id}
    </a>
    {match && <Passage excerpt={match.excerpt} />}
  </>
);

const columnsUnder = (filter: Filter): Column<ListedThread>[] => [
  { title: 'State', className: 'state', cell: ({ state }) => <StateBadge state={state} /> },
  { title: 'Thread', cell: titleAndMatch },
  {
    title: 'Label',
    className: 'wide-only name clipped',
    cell: ({ label }) => <LabelTag label={label} linkTo={links.threads} filter={filter} />,
  },
  {
    title: 'Sites',
    className: 'wide-only name clipped muted',
    cell: ({ providers }) => <SiteTitles names={providers} />,
  },
  { title: 'Turns', className: 'wide-only figure brief', cell: ({ turn_count }) => count(turn_count) },
  { title: 'Updated', className: 'figure muted', cell: ({ updated_at }) => <Ago time={updated_at} /> },
];

export function ThreadsPage({ filter, before }: { filter: Filter; before: string | undefined }): ReactNode {
  const { text: search, state, provider, label, since } = filter;
  const flags = { search, state, provider, label, since, before };
  const query = useQuery('threads', { ...flags, limit: PAGE });
  const isFiltered = Object.values(flags).some(Boolean);
  return (
    <>
      <header className="page-head">
        <h1 className="grow">Threads</h1>
        {isFiltered && <a href={links.threads()}>Clear the filter</a>}
      </header>
      <Filters filter={filter} linkTo={links.threads} searchLabel="Search for words in prompts and answers" />
      <Queried query={query}>
        {({ threads }) => (
          <div className="card" aria-busy={query.isBehind}>
            {threads.length > 0 ? (
              <Table columns={columnsUnder(filter)} rows={threads} keyOf={({ id }) => id} />
            ) : isFiltered ? (
              <Empty title="No thread matches.">{search && 'A search finds those that have all of its words.'}</Empty>
            ) : (
              <Empty title="No threads yet.">Each new round starts one, and its follow-ups join it.</Empty>
            )}
          </div>
        )}
      </Queried>
      <Pager
        line={commandLine('threads', [], flags)}
        before={before}
        next={query.data?.next}
        linkTo={(cursor) => links.threads(filter, cursor)}
        isRanked={!!search}
      />
    </>
  );
}
