import { Editor as Tiptap } from '@tiptap/core';
import { StarterKit } from '@tiptap/starter-kit';
import { start } from '../main.ts';

// Tiptap with its input rules, by which typed or pasted Markdown becomes formatting and loses its marks.
start((slot, onChange) => {
  const editor = new Tiptap({ element: slot, extensions: [StarterKit], onUpdate: onChange });
  return {
    element: editor.view.dom,
    text: () => editor.getText({ blockSeparator: '\n' }),
    set: (text) => void editor.commands.setContent(text),
  };
});
