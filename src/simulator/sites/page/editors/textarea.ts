import { start } from '../main.ts';

// As a framework's: a value that comes without its event is not the form's.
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
