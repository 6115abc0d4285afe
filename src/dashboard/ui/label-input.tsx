import { useId, useState, type ComponentProps, type ReactNode } from 'react';
import { call } from '../engine/api.ts';

const MOST_SUGGESTED = 20;

/** A text field that suggests the stored labels which have what is typed in them. */
export function LabelInput(props: ComponentProps<'input'>): ReactNode {
  const list = useId();
  const [labels, setLabels] = useState<string[]>([]);
  const [typed, setTyped] = useState('');
  const fitting = labels.filter((label) => label.toLowerCase().includes(typed.trim().toLowerCase()));
  return (
    <>
      <input
        {...props}
        list={list}
        autoComplete="off"
        onFocus={({ target }) => {
          setTyped(target.value);
          void call('rounds.labels', {}).then(({ output }) => output && setLabels(output.labels));
        }}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <datalist id={list}>
        {fitting.slice(0, MOST_SUGGESTED).map((label) => (
          <option key={label} value={label}>
            {label}
          </option>
        ))}
      </datalist>
    </>
  );
}
