import { registerPlainText } from '@lexical/plain-text';
import { Editor as Tiptap } from '@tiptap/core';
import { StarterKit } from '@tiptap/starter-kit';
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from 'lexical';
import Quill from 'quill';
import type { EditorKind } from '../skin.ts';

/** Its text is what its own model holds, whatever the page shows. */
export interface Editor {
  element: HTMLElement;
  text(): string;
  /** One line, or nothing. */
  set(text: string): void;
}

/** The real libraries, since each has its own ways of losing text. */
export const editors: Record<EditorKind, (slot: HTMLElement, onChange: () => void) => Editor> = {
  // With its rules, by which typed or pasted Markdown becomes formatting and loses its marks.
  tiptap(slot, onChange) {
    const editor = new Tiptap({ element: slot, extensions: [StarterKit], onUpdate: onChange });
    return {
      element: editor.view.dom,
      text: () => editor.getText({ blockSeparator: '\n' }),
      set: (text) => void editor.commands.setContent(text),
    };
  },

  quill(slot, onChange) {
    const quill = new Quill(slot, { formats: [] });
    quill.on('text-change', onChange);
    return { element: quill.root, text: () => quill.getText().slice(0, -1), set: (text) => quill.setText(text) };
  },

  lexical(slot, onChange) {
    const element = slot.appendChild(Object.assign(document.createElement('div'), { contentEditable: 'true' }));
    const editor = createEditor({ onError: reportError });
    const set = (text: string): void =>
      editor.update(
        () =>
          void $getRoot()
            .clear()
            .append($createParagraphNode().append($createTextNode(text))),
        {
          discrete: true,
        },
      );
    editor.setRootElement(element);
    registerPlainText(editor);
    set('');
    editor.registerTextContentListener(onChange);
    return { element, text: () => editor.getEditorState().read(() => $getRoot().getTextContent()), set };
  },

  // As a framework's: a value that comes without its event is not the form's.
  textarea(slot, onChange) {
    const element = slot.appendChild(document.createElement('textarea'));
    let value = '';
    const take = (): void => {
      ({ value } = element);
      onChange();
    };
    element.addEventListener('input', take);
    return { element, text: () => value, set: (text) => ((element.value = text), take()) };
  },
};
