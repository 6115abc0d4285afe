import { SurfError } from '../../base/errors.ts';
import type { Middleware } from './types.ts';

/** Refuses over HTTP what only surf's own clients do, so that it is not taken and then ignored. */
export const refuseSourceCheck: Middleware = async (request, next) => {
  if (request.call.caller.via === 'http' && request.input.check_sources)
    throw new SurfError('bad_usage', 'The engine checks no sources.', { hint: 'Run: surf result ID --check-sources' });
  return next(request);
};
