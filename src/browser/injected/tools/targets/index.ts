import { allRoots, focusedElement } from '../../dom/flat-tree.ts';
import { isVisible } from '../../dom/visibility.ts';
import { findAll, findOne, type Query } from '../find.ts';
import { refOf } from '../refs.ts';
import { describeTarget, type TargetDescription } from './describe.ts';
import { matchesOf, partsOf, type Part } from './match.ts';

/** Describes what a command acts on: the element that it names, or else the focused one. A label means its field. */
export function describeCommandTarget(query: Query | null, use: 'read' | 'fill' | 'press'): TargetDescription | null {
  const element = query ? findOne(query) : focusedElement();
  if (!element) return null;
  const field = use === 'fill' && (element.closest('label')?.control ?? element.shadowRoot?.querySelector('input'));
  return describeTarget(field || element, use === 'read');
}

export const frameOwners = (): { ref: string; description: TargetDescription }[] =>
  allRoots()
    .flatMap((root) => [...root.querySelectorAll('iframe, frame')])
    .filter(isVisible)
    .map((owner) => ({ ref: refOf(owner), description: describeTarget(owner) }));

/** A hidden field may still be in use, behind a label or a button that stands for it. */
const isUsable = (element: Element): boolean =>
  isVisible(element) || element.matches('select, input:is([type=file], [type=checkbox], [type=radio])');

/** The refs of a selector's matches: as a recording means it, and as the commands would take it. */
export function matchRecorded(query: Query, selector: string): { recorded: string[]; usual: string[] } {
  const refsOf = (elements: Element[]): string[] => elements.filter(isUsable).map((element) => refOf(element));
  return { usual: refsOf(findAll(query)), recorded: refsOf(matchesOf(selector)) };
}

export const selectorParts = (selector: string): Part[] => partsOf(selector);
