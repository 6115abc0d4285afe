import { Lanes } from '../../base/lanes.ts';

/** Keeps apart the work that changes a batch's files. Two batches may fill one sheet, so an output is its own key. */
export const fileLanes = new Lanes();
export const fileKeyOf = ({ id, output }: { id: string; output: string | null }): string => output ?? id;

/** Keeps apart the work that queues a batch's rows, by the batch's id. */
export const queueLanes = new Lanes();
export const isBeingQueued = (id: string): boolean => queueLanes.commandsIn(id).length > 0;
