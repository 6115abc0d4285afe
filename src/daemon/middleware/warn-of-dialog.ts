import type { SurfError } from '../../base/errors.ts';
import { approvalDialog } from '../../browser/links/given-browser.ts';
import type { Middleware } from './types.ts';

/** Tells the caller when Chrome opens its dialog, for which a command then waits. A round says so in its own status. */
export const warnOfDialog: Middleware = async (request, next) => {
  if (request.command.needsStore === true) return next(request);
  const warn = ({ message }: SurfError): void => request.call.warn(message);
  approvalDialog.once('opened', warn);
  return next(request).finally(() => approvalDialog.off('opened', warn));
};
