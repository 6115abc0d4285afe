import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { problems } from '../../../machines/round/problems.ts';
import { states } from '../../../machines/round/state.ts';
import type { Filter } from '../../contract/rounds/fields.ts';
import { useOverview } from '../engine/overview.ts';
import { capitalised, words } from '../format.ts';
import { go, links, replaceRoute } from '../route.ts';
import { Icon } from '../ui/icon.tsx';
import { LabelInput } from '../ui/label-input.tsx';
import { StateLinks } from '../ui/listing.tsx';

const TYPING_PAUSE_MS = 200;

interface FieldProps {
  filter: Filter;
  name: keyof Filter;
  label: string;
  /** The address of the list under a filter. */
  linkTo: (filter: Filter) => string;
}

function SelectFilter(props: FieldProps & { options: readonly string[] }): ReactNode {
  const { filter, name, label, options, linkTo } = props;
  const chosen = filter[name] ?? '';
  return (
    <select
      aria-label={label}
      value={chosen}
      onChange={({ target }) => go(linkTo({ ...filter, [name]: target.value }))}
    >
      <option value="">Any {label.toLowerCase()}</option>
      {[...new Set([...options, chosen])].map((option) => option && <option key={option}>{option}</option>)}
    </select>
  );
}

/** Makes Escape leave the field, so that the shortcuts work again, without clearing the search. */
function leaveOnEscape(event: KeyboardEvent<HTMLElement>): void {
  if (event.key !== 'Escape') return;
  event.preventDefault();
  event.currentTarget.blur();
}

function TextFilter({ filter, name, label, linkTo }: FieldProps): ReactNode {
  const Input = name === 'label' ? LabelInput : 'input';
  const input = useRef<HTMLInputElement>(null);
  const pause = useRef<number>(undefined);
  const latest = useRef(filter);
  const applied = filter[name] ?? '';

  useEffect(() => {
    latest.current = filter;
    // The address lags behind the typing, and lacks the space before a next word. It must undo neither.
    if (input.current && pause.current === undefined && input.current.value.trim() !== applied)
      input.current.value = applied;
  }, [filter, applied]);
  useEffect(() => () => clearTimeout(pause.current), []);

  function applySoon(text: string): void {
    clearTimeout(pause.current);
    pause.current = window.setTimeout(() => {
      pause.current = undefined;
      replaceRoute(linkTo({ ...latest.current, [name]: text.trim() }));
    }, TYPING_PAUSE_MS);
  }

  return (
    <Input
      ref={input}
      type={name === 'text' ? 'search' : 'text'}
      aria-label={label}
      placeholder={label}
      onChange={({ target }) => applySoon(target.value)}
      onKeyDown={leaveOnEscape}
    />
  );
}

/** The filters that only a link sets. They have no field, so each is shown with a way to take it off. */
function LinkedFilters({ filter }: { filter: Filter }): ReactNode {
  return (['waiting_for', 'panel'] as const).map(
    (name) =>
      filter[name] && (
        <a
          key={name}
          className="button linked"
          href={links.rounds({ ...filter, [name]: undefined })}
          title="Remove this filter"
        >
          <span className="clipped">
            {capitalised(words(name))} {filter[name]}
          </span>
          <Icon name="close" />
        </a>
      ),
  );
}

interface FiltersProps extends Pick<FieldProps, 'filter' | 'linkTo'> {
  searchLabel: string;
  counts?: Record<string, number>;
  /** Further fields. */
  children?: ReactNode;
}

/** The filters that rounds and threads share. */
export function Filters({ filter, linkTo, searchLabel, counts, children }: FiltersProps): ReactNode {
  const shared = { filter, linkTo };
  return (
    <search className="stack">
      <StateLinks
        states={states}
        chosen={filter.state}
        counts={counts}
        linkTo={(state) => linkTo({ ...filter, state })}
      />
      <div className="filters">
        <div className="search">
          <Icon name="search" />
          <TextFilter {...shared} name="text" label={searchLabel} />
        </div>
        <TextFilter {...shared} name="label" label="Label" />
        <SelectFilter {...shared} name="provider" label="Provider" options={useOverview()?.providers ?? []} />
        <SelectFilter {...shared} name="since" label="Age" options={['15m', '1h', '24h', '7d', '30d']} />
        {children}
      </div>
    </search>
  );
}

export function RoundFilters({ filter }: { filter: Filter }): ReactNode {
  const overview = useOverview();
  const shared = { filter, linkTo: links.rounds };
  // The counts are of all rounds, and would mislead beside a list that is narrowed further.
  const counts = Object.keys(filter).every((name) => name === 'state') ? overview?.counts : undefined;
  return (
    <Filters {...shared} searchLabel="Search prompts, answers and ids" counts={counts}>
      <SelectFilter
        {...shared}
        name="profile"
        label="Profile"
        options={overview?.profiles.map(({ name }) => name) ?? []}
      />
      <SelectFilter {...shared} name="code" label="Code" options={Object.keys(problems)} />
      <LinkedFilters filter={filter} />
    </Filters>
  );
}
