import { Cell, useCell } from '../cell.ts';

const now = new Cell(Date.now());
let aheadMs = 0;

setInterval(() => now.set(Date.now() + aheadMs), 1000);

/** Sets the page's clock to Redis's, on which stored times are. Over a tunnel the browser's may be far from it. */
export function setClock(engineTime: string): void {
  aheadMs = Date.parse(engineTime) - Date.now();
  now.set(Date.parse(engineTime));
}

export const useNow = (): number => useCell(now);
