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
    pill: {
      group: 'inline',
      inline: true,
      atom: true,
      attrs: { id: {}, label: {} },
      toDOM: ({ attrs }) => ['span', { 'data-inline-selection-pill': '', 'data-id': attrs.id }, attrs.label],
    },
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
  /** Appends text to what the editor holds, as a draft that is restored late does. */
  prepend(text: string): void;
  clear(): void;
  /** A chosen tool is a chip in the editor, and goes when that is cleared. */
  addPill(id: string, label: string): void;
  pills(): string[];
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
    text: () => view.state.doc.textBetween(0, view.state.doc.content.size, '\n', ({ attrs }) => (attrs.id ? '' : '\n')),
    addPill: (id, label) => view.dispatch(view.state.tr.insert(1, schema.node('pill', { id, label }))),
    pills: () => view.state.doc.firstChild!.children.flatMap(({ attrs }) => attrs.id ?? []),
    prepend: (text) => view.dispatch(view.state.tr.insertText(text, 1)),
    clear: () => view.dispatch(view.state.tr.delete(0, view.state.doc.content.size)),
  };
}
