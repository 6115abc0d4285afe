import { start } from '../main.ts';

// A controlled textarea, as in React: a value that is set without an input event does not reach the form.
start((slot, onChange) => {
  const element = slot.appendChild(document.createElement('textarea'));
  let value = '';
  const take = (): void => {
    ({ value } = element);
    onChange();
  };
  element.addEventListener('input', take);
  return { element, text: () => value, set: (text) => ((element.value = text), take()) };
});
