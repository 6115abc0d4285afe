import { findAncestor, parentOf } from '../../dom/flat-tree.ts';
import { renderedLine } from '../rendered-text.ts';
import { gridOf, isTable, TABLES, type Row } from './grid.ts';
import { flatten, type Item } from './tree.ts';

/** A row with more text than this is shown a cell at a time. */
const ROW_CHARS = 1000;

/** A table's rows, by their elements. */
interface Layout {
  rows: Map<Element, { row: Row; above: Row | undefined }>;
  hasHeaders: boolean;
}

function layoutOf(table: Element): Layout {
  const { rows } = gridOf(table);
  return {
    rows: new Map(rows.flatMap((row, index) => row.parts.map((part) => [part, { row, above: rows[index - 1] }]))),
    hasHeaders: rows.some(({ slots }) => slots.some((cell) => cell?.matches('th,[role$=header]'))),
  };
}

const isTableItem = ({ role }: Item): boolean => TABLES.has(role);

/** A cell's text or, if it has none, its first control or picture, so that it does not look empty. */
function textOfCell(element: Element, item: Item | undefined): string {
  const inner = item && flatten(item.children).find(({ kind }) => kind === 'control' || kind === 'image');
  // A cell's own bar must not look like a border.
  return renderedLine(element).replaceAll('|', '¦') || (inner ? `(${inner.role})` : '');
}

const withoutText = (items: Item[]): Item[] =>
  items.flatMap((item) => (item.kind === 'text' ? [] : [{ ...item, children: withoutText(item.children) }]));

function rowLine(item: Item, { slots }: Row, above: Row | undefined, hasHeaders: boolean): Item {
  const line = (role: string, name: string, children: Item[]): Item => ({
    ...item,
    kind: 'text',
    role,
    name,
    children,
  });
  const inside = flatten(item.children).filter(({ kind }) => kind !== 'text');
  const cells = slots.map((element, at) => ({
    element,
    item: inside.find((one) => one.element === element),
    arrow: element && (element === slots[at - 1] ? '←' : element === above?.slots[at] ? '↑' : ''),
  }));
  const isFlat = !inside.some((one) => isTableItem(one) || one.isHidden);
  const texts = isFlat && cells.map((cell) => cell.arrow || (cell.element ? textOfCell(cell.element, cell.item) : ''));
  const text = texts ? `| ${texts.join(' | ')} |` : '';
  const fits = isFlat && text.length <= ROW_CHARS;
  // With no headers, a table that holds so much only lays the page out.
  if (!fits && !hasHeaders) return { ...item, children: convert(item.children) };
  const cellLines = (): Item[] =>
    cells.map((cell) => line('cell', cell.arrow ?? '', cell.item && !cell.arrow ? convert([cell.item]) : []));
  const shown = fits ? line('row', text, withoutText(item.children)) : line('row', '', cellLines());
  return item.kind === 'control' ? { ...item, children: [shown] } : shown;
}

function convert(items: Item[], layout?: Layout): Item[] {
  return items.map((item) => {
    if (item.children.length === 0) return item;
    if (isTableItem(item)) return { ...item, children: convert(item.children, layoutOf(item.element)) };
    const { row, above } = layout?.rows.get(item.element) ?? {};
    if (!row || row.slots.length < 2) return { ...item, children: convert(item.children, layout) };
    // The line of a row's first part has the text of them all.
    if (item.element !== row.parts[0]) return { ...item, children: withoutText(item.children) };
    return rowLine(item, row, above, layout!.hasHeaders);
  });
}

/** Turns each row of a table in `root`'s tree into one line, `row "| Ada |  | 36 |"`, with its controls below it. */
export function withRowLines(tree: Item[], root: Element): Item[] {
  const around = findAncestor(parentOf(root), isTable);
  return convert(tree, around && layoutOf(around));
}
