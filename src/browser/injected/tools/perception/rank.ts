import type { PageType, RankedElement } from '../../../../contract/page/perception-views.ts';
import { isWithin } from '../../dom/flat-tree.ts';
import { centerOf, elementAt } from '../../dom/hit-test.ts';
import { truncate } from '../../dom/text.ts';
import { isInViewport } from '../../dom/visibility.ts';
import { FIELDS, statesOf, TOGGLES, valueOf } from '../aria.ts';
import { refOfItem } from '../read/lines.ts';
import { boxOf } from '../read/styles.ts';
import type { Item } from '../read/tree.ts';
import type { Redactor } from '../secrets.ts';

export interface Candidate {
  item: Item;
  rect: DOMRect;
  isInView: boolean;
  isCovered: boolean;
  score: number;
}

/** How many candidates get the expensive checks: style, occlusion and neighbours. */
const SHORTLIST = 150;
const NEAR_PIXELS = 50;

const relevant: Partial<Record<PageType, RegExp>> = {
  login: /user|e-?mail|password|(sign|log) ?in$|continue|next/i,
  signup: /name|e-?mail|password|sign ?up|create|register/i,
  checkout: /card|cv[vc]|pay|order|address|expir/i,
  chat: /message|ask|prompt|send|stop/i,
  compose: /^to\b|subject|title|body|send|publish|post/i,
  feed: /post|compose|write|share|more/i,
  search_results: /search|next|filter/i,
  settings: /save|apply/i,
  dashboard: /new|create|export|refresh|filter/i,
  detail: /add to|buy|download/i,
  profile: /follow|message|edit/i,
  docs: /search/i,
  table: /search|filter|sort|next|add/i,
  media: /play|pause/i,
  error_page: /home|back|retry|try again/i,
};

function roleScore({ role, kind }: Item): number {
  if (role === 'button') return 1;
  if (FIELDS.has(role)) return 0.9;
  if (role === 'link') return 0.5;
  return kind === 'control' ? 0.6 : kind === 'heading' ? 0.1 : 0;
}

export function isNear(one: DOMRect, other: DOMRect): boolean {
  const across = Math.max(0, one.left - other.right, other.left - one.right);
  const down = Math.max(0, one.top - other.bottom, other.top - one.bottom);
  return Math.hypot(across, down) <= NEAR_PIXELS;
}

function isCovered({ element }: Item): boolean {
  // Use the first line box: the centre of a wrapped link's bounding box may be empty.
  const [first] = element.getClientRects();
  const top = first && elementAt(centerOf(first));
  return !!top && !isWithin(top, element) && !isWithin(element, top) && !top.closest('label');
}

/** A score for bold type, and for a background that stands out on a white or black page. */
function prominence({ element }: Item): number {
  const { fontWeight, backgroundColor } = getComputedStyle(element);
  const [red = 0, green = 0, blue = 0, alpha = 1] = backgroundColor.match(/[\d.]+/g)?.map(Number) ?? [];
  const vividness = (Math.max(red, green, blue) - Math.min(red, green, blue)) / 255;
  return (Number(fontWeight) >= 600 ? 0.3 : 0) + 0.7 * Math.min(1, 2 * vividness * alpha);
}

/** Scores the items, best first. `inFocus` holds those in the active form or the open dialog. */
export function rank(items: Item[], type: PageType, inFocus: Set<Item>): Candidate[] {
  const [width, height] = [innerWidth, innerHeight];
  const candidates = items.flatMap((item): Candidate[] => {
    const rect = item.element.getBoundingClientRect();
    if (rect.width < 2 || rect.height < 2) return [];
    const { x, y } = centerOf(rect);
    const isInView = isInViewport(rect);
    const centrality = Math.max(0, 1 - Math.hypot(x / width - 0.5, y / height - 0.5) / Math.SQRT1_2);
    const isRelevant = item.kind === 'control' && relevant[type]?.test(item.name);
    const score =
      0.12 * centrality +
      0.16 * (isRelevant ? 1 : 0) +
      0.22 * roleScore(item) * (item.name || FIELDS.has(item.role) ? 1 : 0.4) +
      0.05 * Math.min(1, Math.sqrt(rect.width * rect.height) / 120) +
      0.15 * (inFocus.has(item) ? 1 : 0) +
      0.2 * (isInView ? 1 : 0);
    return [{ item, rect, isInView, isCovered: false, score }];
  });
  const byScore = (one: Candidate, other: Candidate): number => other.score - one.score;
  const shortlist = candidates.sort(byScore).slice(0, SHORTLIST);
  const titles = new Set<string>();
  for (const one of shortlist) {
    const neighbours = shortlist.filter(({ item, rect }) => item.kind === 'control' && isNear(one.rect, rect)).length;
    one.score += 0.06 * prominence(one.item) + 0.04 * Math.min(1, neighbours / 4);
    one.isCovered = one.isInView && isCovered(one.item);
    if (one.isCovered) one.score *= 0.4;
    else if (statesOf(one.item.element, one.item.role).includes('disabled')) one.score *= 0.8;
    // Duplicates, such as five "Copy" buttons, add no information.
    const title = `${one.item.role} ${one.item.name}`;
    if (one.item.name && titles.has(title)) one.score *= 0.75;
    titles.add(title);
  }
  return [...shortlist.sort(byScore), ...candidates.slice(SHORTLIST)];
}

export function locationOf(rect: DOMRect): string {
  if (!isInViewport(rect)) return rect.top >= innerHeight ? 'below-fold' : 'offscreen';
  const third = (at: number, of: number): number => Math.min(2, Math.max(0, Math.floor((3 * at) / of)));
  const { x, y } = centerOf(rect);
  const place = `${['top', 'center', 'bottom'][third(y, innerHeight)]}-${['left', 'center', 'right'][third(x, innerWidth)]}`;
  return place === 'center-center' ? 'center' : place;
}

function statusOf({ item: { element, role, kind }, isCovered: covered }: Candidate): string {
  const states = statesOf(element, role);
  if (kind !== 'control') return 'static';
  if (covered) return 'covered';
  if (states.includes('disabled')) return 'disabled';
  if (TOGGLES.has(role)) return states.includes('checked') ? 'checked' : 'unchecked';
  return FIELDS.has(role) ? 'editable' : 'clickable';
}

export function viewOf(candidate: Candidate, index: number, redact: Redactor): RankedElement {
  const { item, rect, score } = candidate;
  const value = valueOf(item.element, item.role);
  return {
    number: index + 1,
    ref: refOfItem(item),
    role: item.role,
    name: truncate(redact(item.name), 80),
    ...(value && { value: truncate(redact.value(item.element, value), 80) }),
    location: locationOf(rect),
    status: statusOf(candidate),
    score: Math.round(score * 1000) / 1000,
    rect: boxOf(rect),
  };
}
