import { failureOf, SurfError } from '../../base/errors.ts';
import type { CompatCommand } from '../compat-command.ts';
import { code, codeExtract } from './code.ts';
import { poll, sessions, status, stop, watch } from './poll.ts';
import { projectSources } from './project-sources.ts';
import { contextDryRun, contextRender, render } from './render.ts';
import { query, send, work } from './send.ts';

/** Adds the vendor to a command's errors, since every error of `web-ai` names it. */
const withVendorInErrors = (command: CompatCommand): CompatCommand => ({
  ...command,
  async run(input, host) {
    try {
      return await command.run(input, host);
    } catch (cause) {
      const { code, message, hint, details } = failureOf(cause);
      throw new SurfError(code, message, {
        hint,
        details: { provider: input.vendor as string | undefined, ...details },
      });
    }
  },
});

export const webAi: CompatCommand[] = [
  render,
  status,
  send,
  poll,
  watch,
  query,
  stop,
  sessions,
  code,
  codeExtract,
  projectSources,
  work,
  contextDryRun,
  contextRender,
].map(withVendorInErrors);
