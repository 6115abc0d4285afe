import { ensureStoreIsWhole } from '../../engine/store/repair.ts';
import type { Middleware } from './types.ts';

/** Repairs a store that has lost writes, before a command uses its rounds or runs. */
export const repairStore: Middleware = async (request, next) => {
  const { input, call } = request;
  const { needsStore } = request.command;
  if (typeof needsStore === 'function' ? needsStore(input) : needsStore) await ensureStoreIsWhole(call, call.warn);
  return next(request);
};
