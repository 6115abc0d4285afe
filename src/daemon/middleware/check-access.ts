import { askerIn } from '../../engine/access.ts';
import { assertPermitted } from '../../home/access/index.ts';
import type { Middleware } from './types.ts';

/** Refuses what the caller's scope or a policy does not allow. A command that another one runs passes here too. */
export const checkAccess: Middleware = async (request, next) => {
  await assertPermitted(askerIn(request.call), request.command, request.input);
  return next(request);
};
