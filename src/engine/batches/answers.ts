import { findNodeAtLocation, getNodeValue, parseTree, type Node } from 'jsonc-parser';
import { isObject, type Json } from '../../../machines/workflow/plan.ts';
import { unwrapSchema } from '../../base/answers/schema.ts';
import type { Batch } from '../../home/batch-files.ts';
import type { BatchInput } from './requests.ts';

/** The most digits that a spreadsheet keeps of a number. */
const NUMBER_DIGITS = 15;

/** The members that a schema's object declares. Any other value takes one column. */
export function fieldsOfSchema({ schema }: BatchInput): string[] {
  const { properties } = (typeof schema === 'object' ? unwrapSchema(schema) : {}) as { properties?: Json };
  return isObject(properties) ? Object.keys(properties) : [];
}

/** A row's cells, from its round's result. A whole number that a spreadsheet would round becomes text. */
export function cellsOfAnswer(result: string, { columns, hasSchema }: Batch): Json[] {
  const tree = hasSchema && parseTree(result, [], { allowTrailingComma: true });
  if (!tree) return [result];
  const valueAt = (node: Node | undefined): Json => {
    if (!node) return null;
    const written = result.slice(node.offset, node.offset + node.length);
    const isTooLong = node.type === 'number' && (/^-?(\d+)$/.exec(written)?.[1]?.length ?? 0) > NUMBER_DIGITS;
    return isTooLong ? written : (getNodeValue(node) as Json);
  };
  return columns.map(({ field }) => valueAt(field === undefined ? tree : findNodeAtLocation(tree, [field])));
}
