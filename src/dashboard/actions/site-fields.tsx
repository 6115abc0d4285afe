import { useId, useState, type ReactNode } from 'react';
import type { Failure } from '../../base/errors.ts';
import { call } from '../engine/api.ts';
import type { Overview, Site } from '../engine/overview.ts';
import { standingOf } from '../engine/standing.ts';
import { ActionButton, type Action } from './action.tsx';
import { commandLine } from './command-line.ts';
import type { Draft } from './draft.ts';

const UNCHANGED = 'The default';

interface FieldsProps {
  draft: Draft;
  edit: (changes: Partial<Draft>) => void;
}

/** A list with a value added or taken out. */
export const toggled = <Value,>(list: Value[], value: Value): Value[] =>
  list.includes(value) ? list.filter((one) => one !== value) : [...list, value];

interface SelectFieldProps {
  label: string;
  /** The text of the option that chooses nothing. */
  blank: string;
  options: string[];
  value: string;
  onChange: (value: string) => void;
}

export function SelectField({ label, blank, options, value, onChange }: SelectFieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <select id={id} value={value} onChange={({ target }) => onChange(target.value)}>
        <option value="">{blank}</option>
        {[...new Set([...options, value])].map((option) => option && <option key={option}>{option}</option>)}
      </select>
    </div>
  );
}

/** The site to ask or, for a panel, the sites. */
export function SiteChooser({ draft, edit, overview }: FieldsProps & { overview: Overview }): ReactNode {
  const { isPanel, sites } = draft;
  const profile = draft.profile || overview.default_profile;
  return (
    <fieldset className="chooser" aria-label="Site">
      <div className="spread">
        <span className="medium">{isPanel ? 'Sites' : 'Site'}</span>
        <label className="check">
          <input
            type="checkbox"
            checked={isPanel}
            onChange={() => edit({ isPanel: !isPanel, sites: [sites[0] ?? overview.sites[0]!.name] })}
          />
          Ask several, as a panel
        </label>
      </div>
      <div className="chips">
        {overview.sites.map(({ name, title }) => {
          const { tone, label } = standingOf(overview, { provider: name, profile });
          return (
            <label key={name} className={`chip ${tone}`} title={label}>
              <input
                type={isPanel ? 'checkbox' : 'radio'}
                name="site"
                checked={sites.includes(name)}
                onChange={() => edit({ sites: isPanel ? toggled(sites, name) : [name] })}
              />
              {title}
              {tone !== 'idle' && <span className="dot" aria-hidden="true" />}
            </label>
          );
        })}
      </div>
    </fieldset>
  );
}

/** A site's model and effort, as far as it has a choice of them. */
export function ModelFields({
  site,
  draft,
  edit,
  onFailure,
}: FieldsProps & { site: Site; onFailure: (failure: Failure) => void }): ReactNode {
  const { name: provider, title, abilities, efforts } = site;
  const id = useId();
  const [offered, setOffered] = useState<string[]>();
  const { model = '', effort = '' } = draft.choices[provider] ?? {};
  const choose = (choice: object): void =>
    edit({ choices: { ...draft.choices, [provider]: { model, effort, ...choice } } });
  const named = (field: string): string => (draft.isPanel ? `${title} ${field.toLowerCase()}` : field);
  const profile = draft.profile || undefined;
  // Only the site's own picker knows an account's models, and reading it takes a tab.
  const listModels: Action = {
    label: 'List',
    line: commandLine('models', [], { provider, profile }),
    async run() {
      const { output, failure } = await call('models', { provider, profile });
      if (failure) return onFailure(failure);
      setOffered(output.models.flatMap(({ name, available }) => (available ? name : [])));
    },
  };
  return (
    <div className="fields">
      {abilities.includes('model') && offered && (
        <SelectField
          label={named('Model')}
          blank={UNCHANGED}
          options={offered}
          value={model}
          onChange={(value) => choose({ model: value })}
        />
      )}
      {abilities.includes('model') && !offered && (
        <div className="field">
          <label htmlFor={id}>{named('Model')}</label>
          <div className="line">
            <input
              id={id}
              maxLength={100}
              placeholder={UNCHANGED}
              value={model}
              onChange={({ target }) => choose({ model: target.value })}
            />
            <ActionButton action={listModels} />
          </div>
        </div>
      )}
      {efforts.length > 0 && (
        <SelectField
          label={named('Effort')}
          blank={UNCHANGED}
          options={efforts}
          value={effort}
          onChange={(value) => choose({ effort: value })}
        />
      )}
    </div>
  );
}
