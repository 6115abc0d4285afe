import Quill from 'quill';
import { start } from '../main.ts';

start((slot, onChange) => {
  const quill = new Quill(slot, { formats: [] });
  quill.on('text-change', onChange);
  return { element: quill.root, text: () => quill.getText().slice(0, -1), set: (text) => quill.setText(text) };
});
