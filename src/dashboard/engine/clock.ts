import { Cell, useCell } from '../cell.ts';

const now = new Cell(Date.now());
let aheadMs = 0;

setInterval(() => now.set(Date.now() + aheadMs), 1000);

/** Stored times are on Redis's clock, which over a tunnel may be far from this browser's. */
export function setClock(engineTime: string): void {
  aheadMs = Date.parse(engineTime) - Date.now();
  now.set(Date.parse(engineTime));
}

export const useNow = (): number => useCell(now);
