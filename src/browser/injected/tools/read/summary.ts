import { DIALOGS } from '../aria.ts';
import type { Redactor } from '../secrets.ts';
import { titleOf } from './lines.ts';
import { flatten, type Item } from './tree.ts';

const MAX_LISTED = 20;

function section(title: string, lines: string[]): string[] {
  const rest = lines.length > MAX_LISTED ? [`… ${lines.length - MAX_LISTED} more`] : [];
  return lines.length > 0 ? [`${title}:`, ...[...lines.slice(0, MAX_LISTED), ...rest].map((line) => `  ${line}`)] : [];
}

/** Lists the headings, each region's controls by role, and the dialogs. It assigns no refs. */
export function summaryOf(tree: Item[], redact: Redactor): string[] {
  const regions = new Map<string, Map<string, number>>();
  function count(items: Item[], region: string): void {
    for (const item of items) {
      if (item.kind === 'control') {
        const roles = regions.get(region) ?? new Map<string, number>();
        regions.set(region, roles.set(item.role, (roles.get(item.role) ?? 0) + 1));
      }
      count(item.children, item.kind === 'landmark' ? titleOf(item, redact) : region);
    }
  }
  count(tree, 'page');
  const all = flatten(tree);
  const titles = (matches: (item: Item) => boolean): string[] =>
    all.filter(matches).map((item) => titleOf(item, redact));
  const tally = (roles: Map<string, number>): string => [...roles].map(([role, n]) => `${n} ${role}`).join(', ');
  const headings = titles(({ kind }) => kind === 'heading');
  const controls = [...regions].map(([region, roles]) => `${region}: ${tally(roles)}`);
  const dialogs = titles(({ role }) => DIALOGS.has(role));
  return [...section('Headings', headings), ...section('Controls', controls), ...section('Dialogs', dialogs)];
}
