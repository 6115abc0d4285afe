import { failureOf } from '../../base/errors.ts';
import { assertAuthenticated, assertNotFromCluster, assertNotOutOfMemory } from '../../store/connection.ts';
import type { Middleware } from './types.ts';

/** Gives Redis's own refusals a code, and logs any failure that has none, since that is a bug. */
export const logErrors: Middleware = (request, next) =>
  next(request).catch((err: unknown) => {
    const { log, signal, caller } = request.call;
    assertAuthenticated(err);
    assertNotOutOfMemory(err);
    assertNotFromCluster(err);
    if (failureOf(err).code === 'internal' && !signal.aborted)
      log.error({ err, command: request.command.name, via: caller.via }, 'A command failed.');
    throw err;
  });
