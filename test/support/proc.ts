import { readdirSync, readFileSync } from 'node:fs';

// What Linux says of a process.

const megabytes = (field: string) => (pid: number) =>
  Number.parseInt(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8').split(`\n${field}:`)[1]!) / 1024;

export const pssMegabytes = megabytes('Pss');
/** Unlike the PSS, this does not depend on how many other processes share the program's code. */
export const ownMegabytes = megabytes('Anonymous');

export const descriptors = (pid: number) => readdirSync(`/proc/${pid}/fd`).length;

export const cpuMs = (pid: number) =>
  readdirSync(`/proc/${pid}/task`)
    .map((task) => Number.parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8')))
    .reduce((total, nanoseconds) => total + nanoseconds / 1e6, 0);
