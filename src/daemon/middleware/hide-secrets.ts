import { SurfError } from '../../base/errors.ts';
import type { Middleware } from './types.ts';

/** Refuses `reveal` to a caller from whom secrets are hidden. */
export const hideSecrets: Middleware = async (request, next) => {
  if (request.call.caller.hidesSecrets && request.input.reveal)
    throw new SurfError('bad_usage', 'This MCP server shows no cookies, tokens or passwords.', {
      hint: 'Leave out `reveal`. The user can allow it by starting the server as: surf mcp --reveal',
    });
  return next(request);
};
