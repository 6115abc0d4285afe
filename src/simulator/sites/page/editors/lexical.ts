import { registerPlainText } from '@lexical/plain-text';
import { $createParagraphNode, $createTextNode, $getRoot, createEditor } from 'lexical';
import { start } from '../main.ts';

start((slot, onChange) => {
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
});
