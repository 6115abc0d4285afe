import { askDefaultsOf } from '../../home/settings.ts';
import type { Middleware } from './types.ts';

/** Gives a command that takes a site its caller's default site, models and efforts, as they are now. */
export const applyDefaults: Middleware = async (request, next) => {
  const { command, call } = request;
  if (!('provider' in command.input.shape)) return next(request);
  const settings = { ...call.settings, ...(await askDefaultsOf(call.paths.home, call.caller.settings)) };
  return next({ ...request, call: { ...call, settings } });
};
