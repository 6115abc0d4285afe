import { roundMachine } from '../../../machines/round/machine.ts';
import type { Step } from '../../../machines/round/record.ts';

/** The steps of a round that meets no problem. Every other step of the machine goes on a second row. */
const mainLine: Step[] = [
  'queued',
  'leasing',
  'preflight',
  'preparing',
  'sending',
  'awaiting',
  'capturing',
  'captured',
];

export const steps = Object.keys(roundMachine.states) as Step[];
const sideLine = steps.filter((step) => !mainLine.includes(step));

export interface Arrow {
  from: Step;
  to: Step;
}

/** An arrow for each pair of steps that a transition joins. */
export const machineArrows: Arrow[] = Object.values(roundMachine.states).flatMap(
  ({ key, transitions, always = [] }) => {
    const targets = [...[...transitions.values()].flat(), ...always].flatMap(({ target = [] }) => target);
    const others = new Set(targets.map((target) => target.key).filter((to) => to !== key));
    return [...others].map((to) => ({ from: key as Step, to: to as Step }));
  },
);

export const isOnMainLine = ({ from, to }: Arrow): boolean =>
  mainLine.includes(from) && mainLine[mainLine.indexOf(from) + 1] === to;

export const BOX = { width: 112, height: 46 };
const CORNER = 9;

/** A position along the rows and across them, so that one layout serves both orientations. */
type Position = [along: number, across: number];

export interface Layout {
  size: [width: number, height: number];
  centre(step: Step): [x: number, y: number];
  path(arrow: Arrow): string;
}

function layOut(isUpright: boolean): Layout {
  const [length, breadth] = isUpright ? [BOX.height, BOX.width] : [BOX.width, BOX.height];
  const [gap, rowGap, margin] = isUpright ? [22, 62, 36] : [40, 52, 36];
  const pitch = length + gap;
  const point = ([along, across]: Position): [number, number] => (isUpright ? [across, along] : [along, across]);
  const at = (...place: Position): string => point(place).join();

  function placeOf(step: Step): Position {
    const [row, line] = mainLine.includes(step) ? [0, mainLine] : [1, sideLine];
    const column = line.indexOf(step) + mainLine.length - line.length;
    return [gap / 2 + length / 2 + column * pitch, margin + breadth / 2 + row * (breadth + rowGap)];
  }

  function path({ from, to }: Arrow): string {
    const [[start, startRow], [end, endRow]] = [placeOf(from), placeOf(to)];
    const [ahead, down] = [Math.sign(end - start), Math.sign(endRow - startRow)];
    if (down === 0 && end - start === pitch)
      return `M${at(start + length / 2, startRow)}L${at(end - length / 2, endRow)}`;
    // Within a row an arrow goes round the outside. Between rows, a way back has a lane beside the way there.
    const leaving = down || (mainLine.includes(from) ? -1 : 1);
    const [near, far] = [startRow + (leaving * breadth) / 2, endRow + ((-down || leaving) * breadth) / 2];
    const lane = near + leaving * (down ? rowGap / 2 - 6 : margin / 2 + 2);
    const out = start + (ahead * length) / 5 + (down * length) / 12;
    const into = end - (ahead * length) / 5 + (down * length) / 12;
    const [turn, fall] = [ahead * CORNER, Math.sign(far - lane) * CORNER];
    return [
      `M${at(out, near)}L${at(out, lane - leaving * CORNER)}Q${at(out, lane)} ${at(out + turn, lane)}`,
      `L${at(into - turn, lane)}Q${at(into, lane)} ${at(into, lane + fall)}L${at(into, far)}`,
    ].join('');
  }

  return {
    size: point([mainLine.length * pitch, 2 * (margin + breadth) + rowGap]),
    centre: (step) => point(placeOf(step)),
    path,
  };
}

export const layouts = { wide: layOut(false), upright: layOut(true) };
