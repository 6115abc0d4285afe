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
  linkTo?: (filter: Filter) => string;
}

export function SelectFilter(props: FieldProps & { options: readonly string[] }): ReactNode {
  const { filter, name, label, options, linkTo = links.rounds } = props;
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

export function TextFilter({ filter, name, label, linkTo = links.rounds }: FieldProps): ReactNode {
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

export function Filters({ filter }: { filter: Filter }): ReactNode {
  const overview = useOverview();
  // The counts are of all rounds, and would mislead beside a list that is narrowed further.
  const counts = Object.keys(filter).every((name) => name === 'state') ? overview?.counts : undefined;
  return (
    <search className="stack">
      <StateLinks
        states={states}
        chosen={filter.state}
        counts={counts}
        linkTo={(state) => links.rounds({ ...filter, state })}
      />
      <div className="filters">
        <div className="search">
          <Icon name="search" />
          <TextFilter filter={filter} name="text" label="Search prompts, answers and ids" />
        </div>
        <TextFilter filter={filter} name="label" label="Label" />
        <SelectFilter filter={filter} name="provider" label="Provider" options={overview?.providers ?? []} />
        <SelectFilter
          filter={filter}
          name="profile"
          label="Profile"
          options={overview?.profiles.map(({ name }) => name) ?? []}
        />
        <SelectFilter filter={filter} name="code" label="Code" options={Object.keys(problems)} />
        <SelectFilter filter={filter} name="since" label="Age" options={['15m', '1h', '24h', '7d']} />
        <LinkedFilters filter={filter} />
      </div>
    </search>
  );
}
