import type { Cluster, PageType } from '../../../../contract/page/perception-views.ts';
import { findAncestor } from '../../dom/flat-tree.ts';
import { truncate } from '../../dom/text.ts';
import { accessibleName, DIALOGS, FIELDS, LANDMARKS, roleOf } from '../aria.ts';
import { refOfItem } from '../read/lines.ts';
import { boxOf } from '../read/styles.ts';
import type { Redactor } from '../secrets.ts';
import { isNear, locationOf, type Candidate } from './rank.ts';

const MAX_CONTROLS = 300;
const MAX_CLUSTERS = 8;
const MAX_LISTED_MEMBERS = 12;

function labelOf(members: Candidate[], type: PageType): string {
  const { item } = members[0]!;
  const landmark = findAncestor(item.element, (element) => LANDMARKS.has(roleOf(element)));
  const [role, name] = landmark ? [roleOf(landmark), accessibleName(landmark)] : ['', ''];
  if (name) return name;
  if (DIALOGS.has(role)) return 'Dialog';
  if (role === 'navigation' || members.every((one) => one.item.role === 'link'))
    return role === 'contentinfo' ? 'Footer' : 'Navigation';
  if (role === 'search' || item.role === 'searchbox') return 'Search';
  if (!members.some((one) => FIELDS.has(one.item.role))) return 'Actions';
  const forms: Partial<Record<PageType, string>> = {
    login: 'Login Form',
    signup: 'Signup Form',
    checkout: 'Checkout Form',
    chat: 'Composer',
  };
  return forms[type] ?? 'Form';
}

/** Groups visible controls that are linked by near neighbours. `ranked` is best first, and so is each cluster. */
export function clustersOf(ranked: Candidate[], type: PageType, redact: Redactor): Cluster[] {
  const controls = ranked.filter(({ item, isInView, isCovered }) => item.kind === 'control' && isInView && !isCovered);
  const free = new Set(controls.slice(0, MAX_CONTROLS));
  const groups: Candidate[][] = [];
  for (const seed of free) {
    const group = [seed];
    free.delete(seed);
    for (const member of group)
      for (const other of free) if (isNear(member.rect, other.rect) && free.delete(other)) group.push(other);
    if (group.length > 1) groups.push(group.sort((one, other) => other.score - one.score));
  }
  return groups.slice(0, MAX_CLUSTERS).map((members) => {
    const edges = (side: 'left' | 'top' | 'right' | 'bottom'): number[] => members.map(({ rect }) => rect[side]);
    const [left, top] = [Math.min(...edges('left')), Math.min(...edges('top'))];
    const rect = new DOMRect(left, top, Math.max(...edges('right')) - left, Math.max(...edges('bottom')) - top);
    const refs = members.slice(0, MAX_LISTED_MEMBERS).map(({ item }) => refOfItem(item));
    const label = truncate(redact(labelOf(members, type)), 60);
    const [location, size] = [locationOf(rect), members.length];
    return { label, location, rect: boxOf(rect), primaryAction: refs[0]!, members: refs, size };
  });
}
