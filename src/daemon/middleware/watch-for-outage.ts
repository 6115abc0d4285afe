import { setTimeout as sleep } from 'node:timers/promises';
import { reachStore } from '../../store/connection.ts';
import type { Middleware } from './types.ts';

const OUTAGE_CHECK_MS = 2000;

/** Ends the call when Redis has gone, since the store's operations wait for it without limit. */
export const watchForOutage: Middleware = async (request, next) => {
  const { call } = request;
  const ended = new AbortController();
  const signal = AbortSignal.any([call.signal, ended.signal]);
  const outage = async (): Promise<never> => {
    for (;;) {
      await sleep(OUTAGE_CHECK_MS, undefined, { signal });
      await reachStore(call.store);
    }
  };
  return Promise.race([next({ ...request, call: { ...call, signal } }), outage()]).finally(() => ended.abort());
};
