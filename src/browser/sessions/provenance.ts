import { originRefusalOf } from '../../base/origins.ts';
import type { Policy } from '../../contract/policy.ts';

/*
 * A tab's logs also fill while a person has it at a page that a policy refuses. So each request, message and download
 * is noted with the addresses that it came from, and is later shown only to a caller who may go to all of them.
 */

const addressesOf = new WeakMap<object, string[]>();

export function cameFrom<Item extends object>(item: Item, addresses: string[]): Item {
  addressesOf.set(item, addresses);
  return item;
}

/** Whether one of the policies refuses an address. A `blob:` address counts as its page's origin. */
export const isRefused = (policies: Policy[], address: string): boolean =>
  address.startsWith('file:')
    ? policies.some(({ allowFileAccess }) => !allowFileAccess)
    : policies.length > 0 && !!originRefusalOf(policies, address.replace(/^blob:/, ''));

/** A filter for the items that a caller with these policies may see. */
export const visibleUnder =
  (policies: Policy[]) =>
  (item: object): boolean =>
    policies.length === 0 || !addressesOf.get(item)?.some((address) => isRefused(policies, address));
