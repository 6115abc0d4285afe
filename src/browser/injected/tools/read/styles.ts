import type { Box, StyledElement } from '../../../../contract/page/read-views.ts';
import { describeWithClass, findAll, nothingMatches, type Query } from '../find.ts';
import { refOf } from '../refs.ts';

const PROPERTIES = [
  'fontFamily fontSize fontWeight lineHeight textAlign color backgroundColor opacity border borderRadius boxShadow',
  'padding margin gap display position flexDirection alignItems justifyContent overflow zIndex',
].flatMap((line) => line.split(' '));

export function boxOf({ x, y, width, height }: Box): Box {
  const round = (value: number): number => Math.round(value * 100) / 100;
  return { x: round(x), y: round(y), width: round(width), height: round(height) };
}

export function styles(query: Query, limit: number): { elements: StyledElement[]; total: number } {
  const found = findAll(query);
  if (found.length === 0) throw nothingMatches(query);
  const elements = found.slice(0, limit).map((element) => {
    const computed = getComputedStyle(element) as unknown as Record<string, string>;
    return {
      ref: refOf(element),
      element: describeWithClass(element),
      rect: boxOf(element.getBoundingClientRect()),
      styles: Object.fromEntries(PROPERTIES.map((name) => [name, computed[name]!])),
    };
  });
  return { elements, total: found.length };
}
