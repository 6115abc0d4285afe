import { baseKeymap, splitBlock } from 'prosemirror-commands';
import { keymap } from 'prosemirror-keymap';
import { Schema } from 'prosemirror-model';
import { EditorState, Plugin } from 'prosemirror-state';
import { EditorView } from 'prosemirror-view';

const LONGEST_PASTE = 10_000;

const schema = new Schema({
  nodes: {
    doc: { content: 'paragraph+' },
    paragraph: { content: 'inline*', parseDOM: [{ tag: 'p' }], toDOM: () => ['p', 0] },
    text: { group: 'inline' },
    hardBreak: { group: 'inline', inline: true, parseDOM: [{ tag: 'br' }], toDOM: () => ['br'] },
  },
});

export interface EditorOptions {
  attributes: Record<string, string>;
  limit: number | null;
  onChange: () => void;
  onEnter: () => void;
  onLongPaste: () => void;
}

export interface Editor {
  text(): string;
  /** Adds to whatever is there, as a late draft does. */
  prepend(text: string): void;
  clear(): void;
}

export function mountEditor(
  mount: HTMLElement,
  { attributes, limit, onChange, onEnter, onLongPaste }: EditorOptions,
): Editor {
  const handled = (act: () => void) => (): true => {
    act();
    return true;
  };
  const plugins = [
    keymap({ Enter: handled(onEnter), 'Shift-Enter': splitBlock }),
    keymap(baseKeymap),
    new Plugin({ filterTransaction: ({ doc }) => limit === null || doc.content.size <= limit }),
  ];
  const view: EditorView = new EditorView(
    { mount },
    {
      state: EditorState.create({ schema, plugins }),
      attributes: { role: 'textbox', 'aria-multiline': 'true', 'data-virtualkeyboard': 'true', ...attributes },
      handlePaste: (_, { clipboardData }) =>
        (clipboardData?.getData('text/plain').length ?? 0) > LONGEST_PASTE && handled(onLongPaste)(),
      dispatchTransaction(transaction) {
        view.updateState(view.state.apply(transaction));
        if (transaction.docChanged) onChange();
      },
    },
  );
  return {
    text: () => view.state.doc.textBetween(0, view.state.doc.content.size, '\n', '\n'),
    prepend: (text) => view.dispatch(view.state.tr.insertText(text, 1)),
    clear: () => view.dispatch(view.state.tr.delete(0, view.state.doc.content.size)),
  };
}
